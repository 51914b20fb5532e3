#include "base/matrix.h"

#include "base/memory.h"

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

static void copy_rows(Matrix to, Matrix from, const int32_t *rows, size_t first, size_t end) {
    enum { AHEAD = 8 };
    const size_t bytes = from.dim * sizeof(float);
    for (size_t i = first; i < end; i++) {
        prefetch(matrix_row(&from, rows[min_size(i + AHEAD, end - 1)]), bytes);
        memcpy(matrix_row(&to, i), matrix_row(&from, rows[i]), bytes);
    }
}

void matrix_fill(const Matrix *matrix, const Matrix *source, const int32_t *rows) {
    enum { CHUNK = 64 };
    if (matrix_bytes(matrix) <= MIB) { // even a team of one thread costs a system call
        copy_rows(*matrix, *source, rows, 0, matrix->rows);
        return;
    }
#pragma omp parallel for
    for (size_t first = 0; first < matrix->rows; first += CHUNK)
        copy_rows(*matrix, *source, rows, first, min_size(first + CHUNK, matrix->rows));
}

Status matrix_gather(const Matrix *source, const int32_t *rows, size_t count, Matrix *matrix,
                     Error *error) {
    TRY(matrix_create(count, source->dim, matrix, error));
    matrix_fill(matrix, source, rows);
    return STATUS_OK;
}

Status matrix_sample(const Matrix *source, size_t count, Random *random, Matrix *sample,
                     Error *error) {
    int32_t *chosen = NULL;
    TRY(ALLOCATE(chosen, count, error));
    random_sample(random, source->rows, count, chosen);
    const Status status = matrix_gather(source, chosen, count, sample, error);
    free(chosen);
    return status;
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
    for (; place + BLOCK <= count; place += BLOCK) {
        int finite = 0;
        for (size_t i = 0; i < BLOCK; i++)
            finite += isfinite(matrix->values[place + i]) != 0;
        if (finite < BLOCK)
            break;
    }
    while (place < count && isfinite(matrix->values[place]))
        place++;
    return place;
}
