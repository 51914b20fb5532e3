// Hierarchical k-means, top down: the leaf with the most inertia is split by a small k-means of
// its own, until there are as many leaves as clusters. Their means are the centroids.
#pragma once

#include "clustering/fit.h"

// Makes the clustering's centroids. Its iterations are the most that one split took.
MUST_CHECK Status hierarchy_fit(const Frame *frame, const Matrix *rows, const FitParams *params,
                                Random *random, Clustering *clustering, Error *error);
size_t hierarchy_memory(const FitParams *params, const DataShape *shape);
