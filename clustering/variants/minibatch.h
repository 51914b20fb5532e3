// Mini-batch k-means. Its whole state is the centroids and their weights, which count the rows that
// each has been given, so it can also follow a stream.
#pragma once

#include "clustering/fit.h"

// Labels the batch, and moves each centroid c to the mean of its new rows and of itself counted
// weights[c] times. Then adds the number of new rows to weights[c]. Under cosine, centroids stay at
// unit length. A failure changes neither centroids nor weights.
MUST_CHECK Status minibatch_update(const Frame *frame, const Matrix *batch, Matrix *centroids,
                                   double *weights, int32_t *labels, Error *error);

// Updates the clustering's centroids with random batches, seeding them first if there are none.
MUST_CHECK Status minibatch_fit(const Frame *frame, const Matrix *rows, const FitParams *params,
                                Random *random, Clustering *clustering, Error *error);
size_t minibatch_memory(const FitParams *params, const DataShape *shape);
