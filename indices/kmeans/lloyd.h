// Lloyd's algorithm. Under cosine it clusters directions: rows count at unit length.
#pragma once

#include "kernels/point_set.h"

typedef struct {
    size_t clusters; // at most train_size
    size_t max_iters;
    size_t train_size; // rows sampled to learn from
    size_t seed;
} LloydParams;

// Starts from random rows, and stops early once no centroid moves.
MUST_CHECK Status lloyd_train(const Frame *frame, const Matrix *base, const LloydParams *params,
                              Matrix *centroids, Error *error);

// What the rows nearest to each centroid add up to, and how many they are.
typedef struct {
    double *sums; // clusters x dim
    size_t *sizes;
} ClusterTotals;

// The heavy half of an iteration, on one device. `state` keeps the rows and their labels there.
typedef struct {
    // On failure `*state` may be half built, and still goes to `close`.
    Status (*open)(const Frame *frame, const Matrix *rows, size_t clusters, void **state,
                   Error *error);
    // Assigns every row to its nearest centroid, and adds it to that cluster's totals.
    Status (*accumulate)(void *state, const PointSet *centroids, ClusterTotals *totals,
                         Error *error);
    void (*close)(void *state);
} LloydSteps;

extern const LloydSteps lloyd_cpu_steps, lloyd_cl_steps;
