// Lloyd's algorithm, which the indices and every variant of fit.h share.
#pragma once

#include "clustering/fit.h"
#include "clustering/placed_rows.h"

// Moves `clustering->centroids` until they converge, reseeding empty clusters from `random`, and
// adds to the clustering's counts. If `clustering->labels` is not NULL, it ends by labelling the
// rows. It reads only max_iters, tolerance and bounds from `params`. Under cosine it does not
// normalise the centroids.
MUST_CHECK Status lloyd_run_placed(const PlacedRows *placed, const FitParams *params,
                                   Random *random, Clustering *clustering, Error *error);

MUST_CHECK static inline Status lloyd_run(const Frame *frame, const Matrix *rows,
                                          const FitParams *params, Random *random,
                                          Clustering *clustering, Error *error) {
    return lloyd_run_placed(&(PlacedRows){frame, rows, NULL}, params, random, clustering, error);
}

// Roughly the most host memory that it takes beyond the data, the centroids and labels included.
size_t lloyd_memory(size_t rows, size_t dim, size_t clusters, BoundsUse bounds);

// The same on the setup's device, with the memory of its scans.
size_t training_memory(const ScanSetup *setup, size_t rows, size_t clusters);

// The variance, averaged over the dimensions, of some evenly spaced rows. The tolerance is relative
// to it.
MUST_CHECK Status lloyd_variance(const Space *space, const Matrix *rows, double *variance,
                                 Error *error);

// The sum and the number of the rows in each cluster.
typedef struct {
    double *sums; // clusters x dim
    size_t *sizes;
} ClusterTotals;

// One assignment of every row to its nearest centroid.
typedef struct {
    const Matrix *centroids;
    // An upper bound on how far each centroid has moved since the last pass, at unit length under
    // cosine. It is 0 only for an unchanged centroid, and may be infinite. NULL in the first pass.
    const float *moves;
    ClusterTotals *totals; // as the last pass left them, to be brought up to date; or NULL
    int32_t *labels;       // to be written, or NULL
    uint64_t *evaluations; // to be added to
} LloydPass;

// The assignment step that each device implements. `state` keeps the rows and their labels on the
// device between passes.
typedef struct {
    // Call `close` on `*state` even after a failure. Bounds may skip work, but never change a
    // label.
    Status (*open)(const PlacedRows *placed, size_t clusters, BoundsUse bounds, void **state,
                   Error *error);
    Status (*assign)(void *state, const LloydPass *pass, Error *error);
    void (*close)(void *state);
} LloydSteps;

extern const LloydSteps lloyd_cpu_steps, lloyd_cl_steps;
