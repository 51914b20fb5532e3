// K-means on some dimensions of some rows: a split of a hierarchy, or a subspace's codewords.
// Rows count at their scale, which is 1 but under cosine, and distances are then Euclidean.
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
    const int32_t *dims; // or NULL, for those from `first_dim` on
    size_t first_dim, dim;
} Projection;

// The first `trained` members train params->clusters centroids, and each of the `count` gets the
// label of its nearest. Members are rows of the data. `clustering->labels` is the caller's, with a
// place for each member; the centroids are made here, even on failure.
MUST_CHECK Status projection_cluster(const Projection *projection, const int32_t *members,
                                     size_t count, size_t trained, const FitParams *params,
                                     Random *random, Clustering *clustering, Error *error);

// Roughly the most host memory that this takes.
size_t projection_memory(size_t count, size_t trained, size_t dim, const FitParams *params);

static inline double projection_scale(const ScaledMatrix *data, size_t row) {
    return data->scales ? data->scales[row] : 1;
}

// Points `order` at a new array of all numbers below `count`, of which any start is a fair sample.
MUST_CHECK Status projection_shuffle(size_t count, Random *random, int32_t **order, Error *error);
