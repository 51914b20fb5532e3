// The cost model: what building and searching an index should cost, before either is done. `knn`
// chooses between an index and exact search by it, `tune` orders its search by it, and `reproduce`
// and `--shard` estimate times with it. It reads no clock and counts no threads, so a job makes the
// same choice each time.
//
// The unit is what exact search spends on one dimension of one pair of points. This file prices the
// operations that any index is made of, and each index type counts its own. The constants are
// fitted to times on AMD Zen 3 and Zen 5, which they match within a factor of about two.
#pragma once

#include "kernels/device.h"

// Reading a vector from memory costs as much as comparing it with this many queries.
enum { WORK_PAIRS_PER_READ = 16 };

// What a distance to a scalar code costs, as a share of one to its vector.
#define WORK_CODED_SHARE 0.3

typedef struct {
    double build;
    double per_query;      // what a query costs apart from its distances
    double per_evaluation; // what each distance costs that the search counts
    double evaluations;    // the distances that one query is expected to need

    // The share of the points that a query scans in bulk, together with the other queries of its
    // call. It is 0 for an index such as a graph, which fetches vectors for each query on its own.
    double scanned_share;
} Work;

// The work of comparing so many pairs of points in bulk, as exact search does.
double work_of_pairs(double pairs, size_t dim);

// The work of one distance to a vector that has to be fetched from anywhere in memory. A NULL
// device stands for a typical processor, for estimates that have to be the same on every machine.
double work_of_random_access(size_t dim, const Device *device);

// The work of a search for so many queries, each of which evaluates `work->evaluations` distances.
double work_of_search(const Work *work, double queries);

// How many times slower a query is in calls of `batch` queries than in one large call, which a
// batch of 0 stands for.
double work_batch_slowdown(const Work *work, size_t batch);
