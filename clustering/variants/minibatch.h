// Mini-batch k-means (Sculley, 2010): each centroid is the mean of all the rows that it ever won.
// The whole state of a stream is the centroids and their weights, which count those rows.
#pragma once

#include "clustering/fit.h"

// Labels the batch, and moves each centroid toward its new rows, by their share of weights[c] plus
// their number, which becomes its weight. Under cosine centroids stay of unit length. A failure
// changes neither centroids nor weights.
MUST_CHECK Status minibatch_update(const Frame *frame, const Matrix *batch, Matrix *centroids,
                                   double *weights, int32_t *labels, Error *error);

// Feeds random batches to the clustering's centroids, which it seeds if there are none.
MUST_CHECK Status minibatch_fit(const Frame *frame, const Matrix *rows, const FitParams *params,
                                Random *random, Clustering *clustering, Error *error);
size_t minibatch_memory(const FitParams *params, const DataShape *shape);
