// K-means, in all its variants. Under cosine it is spherical k-means: rows are treated as unit
// vectors, centroids have unit length, and a squared distance is 2 - 2·cos.
#pragma once

#include "base/params.h"
#include "vectors/store.h"

typedef enum { VARIANT_LLOYD, VARIANT_MINIBATCH, VARIANT_HIERARCHICAL, VARIANT_PQ } KmeansVariant;
typedef enum { SEEDING_PLUS_PLUS, SEEDING_PARALLEL, SEEDING_RANDOM } Seeding;
typedef enum { BOUNDS_AUTO, BOUNDS_NONE } BoundsUse;

typedef struct {
    size_t clusters;
    KmeansVariant variant;
    Seeding seeding;
    size_t max_iters;
    double tolerance; // limit on the centroids' total squared move, over the mean variance
    size_t seed;
    BoundsUse bounds;
    size_t batch_size;            // of minibatch
    size_t branching, split_dims; // of hierarchical
    size_t subspaces, codewords;  // of pq
} FitParams;

extern const ParamTable fit_params;

typedef struct {
    Matrix centroids;
    int32_t *labels; // each row's nearest centroid
    size_t iterations;
    bool converged;
    uint64_t evaluations; // the number of distances computed
} Clustering;

void clustering_destroy(Clustering *clustering);

// STATUS_UNSUPPORTED, with the reason, if these parameters cannot serve this data.
MUST_CHECK Status fit_check(const FitParams *params, const DataShape *shape, Metric metric,
                            Error *error);

// Roughly the most host memory that a fit takes beyond the data, leaving out an OpenCL device's.
size_t fit_memory(const FitParams *params, const DataShape *shape);

// Starts from the centroids `start` or, if that is NULL, chooses its own. `frame` must have been
// made from these rows. Call clustering_destroy() even after a failure.
MUST_CHECK Status kmeans_fit(const Frame *frame, const Matrix *rows, const FitParams *params,
                             const Matrix *start, Clustering *clustering, Error *error);

// Writes each row's nearest centroid. Ties go to the lower number.
MUST_CHECK Status kmeans_assign(const Frame *frame, const Matrix *rows, const Matrix *centroids,
                                int32_t *labels, Error *error);

// The default number of clusters, and the default values that a sweep tries.
double kmeans_auto_clusters(const void *params, const DataShape *shape);
size_t kmeans_sweep_clusters(const void *params, const DataShape *shape, double values[MAX_SWEEP]);
