// Operations on centroids that the k-means variants share. They run on the host, and under cosine
// they leave the centroids at unit length.
#pragma once

#include "clustering/fit.h"

// Scales the centroids to unit length under cosine, and otherwise does nothing. A zero centroid has
// no direction, so it becomes the first axis.
void centroids_normalise(const Space *space, Matrix *centroids);

// Like seeding_choose(), but on a sample of the rows. It takes centroids_seed_memory() bytes.
MUST_CHECK Status centroids_seed(const Frame *frame, const Matrix *rows, const FitParams *params,
                                 Random *random, Clustering *clustering, Error *error);
size_t centroids_seed_memory(size_t clusters, const DataShape *shape);

// Moves each centroid that has rows to their mean. Unless `weights` is NULL, the centroid itself
// counts in that mean as weights[c] rows, and the new rows are then added to its weight.
MUST_CHECK Status centroids_move(const Space *space, const Matrix *rows, const int32_t *labels,
                                 double *weights, Matrix *centroids, Error *error);
