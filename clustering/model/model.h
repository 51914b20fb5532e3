// A cluster model: centroids, and the items that they sort. A function that changes a model and
// fails leaves it as it was.
#pragma once

#include "base/archive.h"
#include "clustering/fit.h"
#include "clustering/model/drift.h"
#include "clustering/model/items.h"
#include "clustering/model/members.h"

enum { MOST_RECIPE_OPTIONS = 64, RECIPE_OPTION_BYTES = 64 };

// The parameters that a model keeps, as "name=value": a new parameter then needs no new format.
typedef struct {
    char options[MOST_RECIPE_OPTIONS][RECIPE_OPTION_BYTES];
    size_t count;
} Recipe;

typedef struct {
    CpuKernels kernels;
    Metric metric;
    Recipe recipe;
    ArchiveReader file; // that `items` may lie in
    Items items;
    Matrix centroids;
    Members members;
    size_t iterations; // of the last fit
    bool converged;
    Drift drift;
    bool refitted_additions; // some of the fitted items were added after the first fit
} Model;

// A model that has its items, and is yet to be fitted. Borrows them unless `copy` is set.
MUST_CHECK Status model_create(const Matrix *rows, bool copy, Metric metric, Model *model,
                               Error *error);
void model_destroy(Model *model);

// Clusters all the items. Any clusters that there are keep their numbers where they persist.
MUST_CHECK Status model_fit(Model *model, const Device *device, const FitParams *params,
                            Error *error);

// Writes each row's nearest cluster and, unless `distances` is NULL, its distance as users see it.
MUST_CHECK Status model_predict(const Model *model, const Device *device, const Matrix *rows,
                                int32_t *labels, float *distances, Error *error);

// Makes the rows items of their nearest clusters.
MUST_CHECK Status model_add(Model *model, const Device *device, const Matrix *rows,
                            bool move_centroids, Error *error);
