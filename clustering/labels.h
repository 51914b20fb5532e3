// Exact labels for given centroids.
#pragma once

#include "clustering/fit.h"

// Finds each row's nearest centroid. The rows go to the device in small slices.
MUST_CHECK Status labels_find(const Frame *frame, const Matrix *rows, const Matrix *centroids,
                              Neighbours *nearest, Error *error);

// Labels the rows. Centroids that get no row move to the rows that are farthest from their
// centroids, until no cluster is empty or the distinct rows run out.
MUST_CHECK Status labels_assign_and_reseed(const Frame *frame, const Matrix *rows,
                                           Clustering *clustering, Error *error);

// Roughly the most host memory that this takes.
size_t labels_memory(const DataShape *shape);

MUST_CHECK Status labels_count_empty(const Clustering *clustering, size_t rows, size_t *empty,
                                     Error *error);
