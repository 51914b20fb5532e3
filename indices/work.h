// A model of what building and searching cost, to choose between an index and exact search. It
// reads no clock and counts no threads, so a job makes the same choice each time.
#pragma once

#include "kernels/device.h"

// The unit is what exact search spends on one dimension of one pair of points.
typedef struct {
    double build;
    double per_query, per_evaluation; // a search pays for each query, and each distance it counts
    double evaluations;               // expected of a query
} Work;

// Of comparing so many pairs, as exact search does.
double work_of_pairs(double pairs, size_t dim);

// Of an index that visits so many of its k-means lists. `params` starts with a PartitionParams.
Work work_of_lists(const void *params, size_t visited, const DataShape *shape);

// `params` is a GraphParams.
Work work_of_graph(const void *params, const DataShape *shape, const Device *device);
