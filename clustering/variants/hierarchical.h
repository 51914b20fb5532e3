// Hierarchical k-means, which hierarchical.c describes.
#pragma once

#include "clustering/fit.h"

// Makes the clustering's centroids. Its count of iterations is the most that any one split took.
MUST_CHECK Status hierarchical_fit(const Frame *frame, const Matrix *rows, const FitParams *params,
                                   Random *random, Clustering *clustering, Error *error);
size_t hierarchical_memory(const FitParams *params, const DataShape *shape);
