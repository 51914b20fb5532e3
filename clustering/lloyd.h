// Lloyd's algorithm, which the indices and every variant of fit.h share.
#pragma once

#include "clustering/fit.h"

// Moves `clustering->centroids` until they settle, reseeding empty clusters from `random`, and adds
// to the counts. If `clustering->labels` is not NULL, it ends by labelling the rows there. Of
// `params` it reads max_iters, tolerance and bounds. Under cosine, centroids keep any length.
MUST_CHECK Status lloyd_run(const Frame *frame, const Matrix *rows, const FitParams *params,
                            Random *random, Clustering *clustering, Error *error);

// Roughly the most host memory that it takes beyond the data, the centroids and labels included.
size_t lloyd_memory(size_t rows, size_t dim, size_t clusters, BoundsUse bounds);

// The mean variance a dimension, of some evenly spaced rows. A tolerance is a share of it.
MUST_CHECK Status lloyd_variance(const Space *space, const Matrix *rows, double *variance,
                                 Error *error);

// What the rows nearest to each centroid add up to, and how many they are.
typedef struct {
    double *sums; // clusters x dim
    size_t *sizes;
} ClusterTotals;

// One assignment of every row to its nearest centroid.
typedef struct {
    const Matrix *centroid_rows;
    const VectorStore *centroids;
    // No less than how far each centroid has moved since the last pass, by the distance between
    // scaled vectors. It is 0 only if the centroid is the same, and may be infinite. NULL at first.
    const float *moves;
    ClusterTotals *totals; // as the last pass left them, to be brought up to date; or NULL
    int32_t *labels;       // to be written, or NULL
    uint64_t *evaluations; // to be added to
} LloydPass;

// The heavy half of an iteration, on one device. `state` keeps the rows and their labels there.
typedef struct {
    // On failure `*state` may be half built, and still goes to `close`. Bounds may skip work, and
    // never change a label.
    Status (*open)(const Frame *frame, const Matrix *rows, size_t clusters, BoundsUse bounds,
                   void **state, Error *error);
    Status (*assign)(void *state, const LloydPass *pass, Error *error);
    void (*close)(void *state);
} LloydSteps;

extern const LloydSteps lloyd_cpu_steps, lloyd_cl_steps;
