// Row-major float32 vectors, and the ways to measure between them.
#pragma once

#include "base/error.h"
#include "base/random.h"
#include "base/sizes.h"

// Under METRIC_IP the distance is minus the inner product. It may be negative, and a point need not
// be the nearest to itself.
typedef enum { METRIC_EUCLIDEAN, METRIC_COSINE, METRIC_IP, METRIC_COUNT } Metric;

extern const char *const metric_names[METRIC_COUNT + 1];

// Unit vectors whose squared distance is below this differ only by the rounding of normalising
// them: they are parallel, and their cosine distance is 0.
#define PARALLEL_SQUARED_CHORD 1e-24

typedef struct {
    float *values;
    size_t rows, dim;
} Matrix;

// The values are not initialised.
MUST_CHECK Status matrix_create(size_t rows, size_t dim, Matrix *matrix, Error *error);

MUST_CHECK Status matrix_copy(const Matrix *source, Matrix *copy, Error *error);

// Overwrites each row of `matrix` with the listed row of `source`.
void matrix_fill(const Matrix *matrix, const Matrix *source, const int32_t *rows);

// A new matrix of the listed rows of `source`.
MUST_CHECK Status matrix_gather(const Matrix *source, const int32_t *rows, size_t count,
                                Matrix *matrix, Error *error);

// A new matrix of `count` distinct random rows of `source`, in their order there.
MUST_CHECK Status matrix_sample(const Matrix *source, size_t count, Random *random, Matrix *sample,
                                Error *error);

void matrix_destroy(Matrix *matrix);

size_t matrix_count_zero_rows(const Matrix *matrix);

// The place of the first value that is NaN or infinite, or else the number of values.
size_t matrix_find_non_finite(const Matrix *matrix);

static inline float *matrix_row(const Matrix *matrix, size_t row) {
    return matrix->values + row * matrix->dim;
}

// A view of up to `most` rows from `first` on.
static inline Matrix matrix_slice(const Matrix *matrix, size_t first, size_t most) {
    return (Matrix){matrix_row(matrix, first), min_size(most, matrix->rows - first), matrix->dim};
}

static inline size_t matrix_bytes(const Matrix *matrix) {
    return matrix->rows * matrix->dim * sizeof(float);
}
