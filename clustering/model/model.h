// A cluster model: centroids, and the items (vectors) assigned to them. If a function that changes
// a model fails, the model is left as it was.
#pragma once

#include "base/archive.h"
#include "clustering/fit.h"
#include "clustering/model/drift.h"
#include "clustering/model/items.h"
#include "clustering/model/members.h"

enum { MOST_SAVED_PARAMS = 64, SAVED_PARAM_BYTES = 64 };

// The parameters that a model keeps, as "name=value" text, so that a new parameter needs no new
// file format.
typedef struct {
    char options[MOST_SAVED_PARAMS][SAVED_PARAM_BYTES];
    size_t count;
} SavedParams;

typedef struct {
    CpuKernels kernels;
    Metric metric;
    SavedParams saved_params;
    ArchiveReader file; // the mapped file that `items` may point into
    Items items;
    Matrix centroids;
    Members members;
    size_t iterations; // of the last fit
    bool converged;
    Drift drift;
    bool refitted_additions; // some of the fitted items were added after the first fit
} ClusterModel;

// Creates a model that has items but is not yet fitted. It borrows the rows unless `copy` is set.
MUST_CHECK Status model_create(const Matrix *rows, bool copy, Metric metric, ClusterModel *model,
                               Error *error);
void model_destroy(ClusterModel *model);

// Clusters all the items. In a refit, clusters that persist keep their numbers.
MUST_CHECK Status model_fit(ClusterModel *model, const Device *device, const FitParams *params,
                            Error *error);

// Writes each row's nearest cluster and, unless `distances` is NULL, its model_distance().
MUST_CHECK Status model_predict(const ClusterModel *model, const Device *device, const Matrix *rows,
                                int32_t *labels, float *distances, Error *error);

// Adds the rows as items, each to its nearest cluster.
MUST_CHECK Status model_add(ClusterModel *model, const Device *device, const Matrix *rows,
                            bool move_centroids, Error *error);
