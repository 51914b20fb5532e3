// Finding a model's related items and similar clusters. It ranks as a search does: by float64
// distances, ties by id. What takes no device runs on the calling thread.
#pragma once

#include "clustering/model/model.h"

// Between the vectors as the metric scales them.
double model_squared_distance(const Model *model, const float *vector, const float *other);

// As users see it.
float model_distance(const Model *model, const float *vector, const float *other);

// Fills the one row of `found` with the other clusters whose centroids are nearest.
MUST_CHECK Status model_similar(const Model *model, size_t cluster, Neighbours *found,
                                Error *error);

// An item's relatives are the other items of its cluster, and then those of the `similar` clusters
// nearest to that one.
typedef struct {
    size_t item, similar;
} Relatives;

// Counts them all, and writes the first `capacity`.
MUST_CHECK Status model_related(const Model *model, Relatives relatives, size_t capacity,
                                int32_t *ids, size_t *count, Error *error);

// Fills the one row of `found` with those nearest to the item.
MUST_CHECK Status model_rank(const Model *model, Relatives relatives, Neighbours *found,
                             Error *error);

// Fills each row of `found` with the nearest of all other items to the one listed for it.
MUST_CHECK Status model_nearest(const Model *model, const Device *device, const int32_t *items,
                                Neighbours *found, Error *error);
