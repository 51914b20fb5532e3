// Lloyd's iterations over product-quantised codes, which are all that they read and all that stays
// on a device. In the end each centroid becomes the mean of the true rows that its codes stand for.
#pragma once

#include "clustering/fit.h"

// Moves the clustering's centroids, which it seeds if there are none.
MUST_CHECK Status quantised_fit(const Frame *frame, const Matrix *rows, const FitParams *params,
                                Random *random, Clustering *clustering, Error *error);
size_t quantised_memory(const FitParams *params, const DataShape *shape);
