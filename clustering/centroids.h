// What the variants do to centroids on the host. Under cosine, all of it leaves them of unit
// length.
#pragma once

#include "clustering/fit.h"

// Does nothing but under cosine. A zero centroid has no direction, and gets the first axis.
void centroids_normalise(const Space *space, Matrix *centroids);

// As seeding_choose(), from a sample of the rows. That takes centroids_seed_memory() bytes.
MUST_CHECK Status centroids_seed(const Frame *frame, const Matrix *rows, const FitParams *params,
                                 Random *random, Clustering *clustering, Error *error);
size_t centroids_seed_memory(size_t clusters, const DataShape *shape);

// Moves each centroid that has rows to their mean. Unless `weights` is NULL, the centroid itself
// counts in that mean as weights[c] rows, and the new rows are then added to its weight.
MUST_CHECK Status centroids_move(const Space *space, const Matrix *rows, const int32_t *labels,
                                 double *weights, Matrix *centroids, Error *error);
