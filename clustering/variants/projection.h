// K-means on some dimensions of some rows, for a split of hierarchical k-means or for the codewords
// of a subspace. Under cosine, whole rows are scaled to unit length first. Distances in the chosen
// dimensions are always Euclidean.
#pragma once

#include "clustering/fit.h"

typedef struct {
    Matrix rows;
    double *scales; // from space_find_scales()
} ScaledMatrix;

// Borrows the rows. The caller frees the scales.
MUST_CHECK static inline Status scaled_matrix_create(const Space *space, const Matrix *rows,
                                                     ScaledMatrix *data, Error *error) {
    const Vectors vectors = vectors_of(rows);
    *data = (ScaledMatrix){.rows = *rows};
    return space_find_scales(space, &vectors, NULL, rows->rows, &data->scales, error);
}

typedef struct {
    const Device *device;
    const ScaledMatrix *data;
    // The dimensions to use, or NULL for `dim` consecutive ones from `first_dim`.
    const int32_t *dims;
    size_t first_dim, dim;
} Projection;

// Trains params->clusters centroids on the first `trained` members, and labels all `count` members
// with the nearest. Members are row numbers in the data. The caller allocates `clustering->labels`,
// with an element per member, and frees the centroids even after a failure.
MUST_CHECK Status projection_cluster(const Projection *projection, const int32_t *members,
                                     size_t count, size_t trained, const FitParams *params,
                                     Random *random, Clustering *clustering, Error *error);

// Roughly the most host memory that this takes.
size_t projection_memory(size_t count, size_t trained, size_t dim, const FitParams *params);

static inline double projection_scale(const ScaledMatrix *data, size_t row) {
    return data->scales ? data->scales[row] : 1;
}

// Allocates a random permutation of the numbers below `count`. Any prefix of it is a fair sample.
MUST_CHECK Status projection_shuffle(size_t count, Random *random, int32_t **order, Error *error);
