#include "base/matrix.h"

#include "base/memory.h"
#include "base/vectors.h"

#include <math.h>
#include <string.h>

const char *const metric_names[METRIC_COUNT + 1] = {"euclidean", "cosine", "ip", NULL};

Status matrix_create(size_t rows, size_t dim, Matrix *matrix, Error *error) {
    *matrix = (Matrix){memory_aligned(rows, dim * sizeof(float), error), rows, dim};
    return matrix->values ? STATUS_OK : STATUS_FAILED;
}

Status matrix_copy(const Matrix *source, Matrix *copy, Error *error) {
    TRY(matrix_create(source->rows, source->dim, copy, error));
    memcpy(copy->values, source->values, matrix_bytes(source));
    return STATUS_OK;
}

void matrix_fill(const Matrix *matrix, const Matrix *source, const int32_t *rows) {
    const Vectors to = vectors_of(matrix), from = vectors_of(source);
    vectors_fill(&to, &from, rows);
}

Status matrix_gather(const Matrix *source, const int32_t *rows, size_t count, Matrix *matrix,
                     Error *error) {
    TRY(matrix_create(count, source->dim, matrix, error));
    matrix_fill(matrix, source, rows);
    return STATUS_OK;
}

Status matrix_sample(const Matrix *source, size_t count, Random *random, Matrix *sample,
                     Error *error) {
    const Vectors vectors = vectors_of(source);
    return vectors_sample(&vectors, count, random, sample, error);
}

void matrix_destroy(Matrix *matrix) {
    free(matrix->values);
    *matrix = (Matrix){0};
}

size_t matrix_count_zero_rows(const Matrix *matrix) {
    size_t count = 0;
    for (size_t row = 0; row < matrix->rows; row++) {
        size_t zeros = 0;
        while (zeros < matrix->dim && matrix_row(matrix, row)[zeros] == 0)
            zeros++;
        count += zeros == matrix->dim;
    }
    return count;
}

// A block at a time, because a loop that may stop anywhere is not vectorised.
size_t matrix_find_non_finite(const Matrix *matrix) {
    enum { BLOCK = 1024 };
    const size_t count = matrix->rows * matrix->dim;
    size_t place = 0;
    for (size_t end; place < count; place = end) {
        end = min_size(place + BLOCK, count);
        int infinite = 0;
        for (size_t i = place; i < end; i++)
            infinite |= !isfinite(matrix->values[i]);
        if (infinite)
            break;
    }
    while (place < count && isfinite(matrix->values[place]))
        place++;
    return place;
}
