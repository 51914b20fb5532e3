// Exact labels for given centroids.
#pragma once

#include "clustering/fit.h"
#include "clustering/placed_rows.h"

// Finds each row's nearest centroid. Rows without shares go to the device in small slices.
MUST_CHECK Status labels_find(const PlacedRows *placed, const Matrix *centroids,
                              Neighbours *nearest, Error *error);

// Labels the rows. Centroids that get no row move to the rows that are farthest from their
// centroids, until no cluster is empty or the distinct rows run out.
MUST_CHECK Status labels_assign_and_reseed(const PlacedRows *placed, Clustering *clustering,
                                           Error *error);

// Roughly the most host memory that this takes.
size_t labels_memory(const DataShape *shape);

MUST_CHECK Status labels_count_empty(const Clustering *clustering, size_t rows, size_t *empty,
                                     Error *error);
