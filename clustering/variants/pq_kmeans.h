// K-means on product-quantised rows, which pq_kmeans.c describes.
#pragma once

#include "clustering/fit.h"

// Moves the clustering's centroids, seeding them first if there are none.
MUST_CHECK Status pq_kmeans_fit(const Frame *frame, const Matrix *rows, const FitParams *params,
                                Random *random, Clustering *clustering, Error *error);
size_t pq_kmeans_memory(const FitParams *params, const DataShape *shape);
