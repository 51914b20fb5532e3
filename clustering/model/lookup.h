// Finds a model's related items and similar clusters. Results are ranked as in a search: by float64
// distance, with ties in order of id. Functions that take no device run on the calling thread.
#pragma once

#include "clustering/model/model.h"

// The squared Euclidean distance, between unit vectors under cosine.
double model_squared_distance(const ClusterModel *model, const float *vector, const float *other);

// The distance that is reported to users: Euclidean, or 1 - cos.
float model_distance(const ClusterModel *model, const float *vector, const float *other);

// Fills the one row of `found` with the other clusters whose centroids are nearest.
MUST_CHECK Status model_similar(const ClusterModel *model, size_t cluster, Neighbours *found,
                                Error *error);

// An item's relatives are the other items of its cluster, and then those of the `similar` clusters
// nearest to that one.
typedef struct {
    size_t item, similar;
} Relatives;

// Counts all the relatives, and writes the ids of the first `capacity`.
MUST_CHECK Status model_related(const ClusterModel *model, Relatives relatives, size_t capacity,
                                int32_t *ids, size_t *count, Error *error);

// Fills the one row of `found` with the relatives that are nearest to the item.
MUST_CHECK Status model_rank(const ClusterModel *model, Relatives relatives, Neighbours *found,
                             Error *error);

// Fills row i of `found` with the nearest other items to items[i], searching the whole model.
MUST_CHECK Status model_nearest(const ClusterModel *model, const Device *device,
                                const int32_t *items, Neighbours *found, Error *error);
