// Principal component analysis (PCA) by orthogonal iteration. It starts from random axes, and in
// each round multiplies them by the rows' covariance matrix and makes them orthonormal again. The
// covariance matrix itself is never formed. Convergence is slow only between axes of nearly equal
// variance, and either of those serves as well as the other.
#include "vectors/pca.h"

#include "base/memory.h"

#include <string.h>

static Status standardise(const Matrix *rows, Metric metric, Matrix *centred, Error *error) {
    const Space space = {.metric = metric, .dim = rows->dim};
    double *mean = NULL, largest = 0;
    TRY(matrix_create(rows->rows, rows->dim, centred, error));
    TRY(ALLOCATE(mean, rows->dim, error));
    for (size_t row = 0; row < rows->rows; row++) {
        const double scale = space_scale(&space, matrix_row(rows, row));
        for (size_t d = 0; d < rows->dim; d++)
            mean[d] += matrix_row(centred, row)[d] = (float)(matrix_row(rows, row)[d] * scale);
    }
    for (size_t d = 0; d < rows->dim; d++)
        mean[d] /= (double)rows->rows;
    for (size_t row = 0; row < rows->rows; row++) {
        for (size_t d = 0; d < rows->dim; d++) {
            const double offset = fabs(matrix_row(centred, row)[d] - mean[d]);
            largest = offset > largest ? offset : largest;
        }
    }
    const double factor = largest > 0 ? 1 / largest : 0;
    for (size_t row = 0; row < rows->rows; row++)
        for (size_t d = 0; d < rows->dim; d++)
            matrix_row(centred, row)[d] = (float)((matrix_row(centred, row)[d] - mean[d]) * factor);
    free(mean);
    return STATUS_OK;
}

// Subtracts from one axis its projections on the earlier axes, and returns its remaining length.
static double remove_earlier(const CpuKernels *kernels, Matrix *axes, size_t number) {
    float *axis = matrix_row(axes, number);
    for (size_t i = 0; i < number; i++) {
        const float *earlier = matrix_row(axes, i);
        const float share = (float)kernels->product(axis, earlier, axes->dim);
        for (size_t d = 0; d < axes->dim; d++)
            axis[d] -= share * earlier[d];
    }
    return sqrt(kernels->product(axis, axis, axes->dim));
}

// Gram-Schmidt, applied twice. If the second pass shrinks an axis by half or more, the axis was
// only rounding error, because the rows span no further dimension. It is then set to 0.
static void orthonormalise(const CpuKernels *kernels, Matrix *axes) {
    for (size_t number = 0; number < axes->rows; number++) {
        const double once = remove_earlier(kernels, axes, number),
                     twice = remove_earlier(kernels, axes, number);
        const double factor = twice > once / 2 ? 1 / twice : 0;
        for (size_t d = 0; d < axes->dim; d++)
            matrix_row(axes, number)[d] = (float)(matrix_row(axes, number)[d] * factor);
    }
}

// The first `count` columns of `from` become the starts of the rows of `to`.
static void transpose(const Matrix *from, size_t count, const Matrix *to) {
#pragma omp parallel for
    for (size_t first = 0; first < count; first += PANEL_WIDTH)
        for (size_t row = 0; row < from->rows; row++)
            for (size_t column = first; column < min_size(first + PANEL_WIDTH, count); column++)
                matrix_row(to, column)[row] = matrix_row(from, row)[column];
}

Status pca_weights(const Matrix *axes, Matrix *weights, Error *error) {
    TRY(matrix_create(axes->dim, round_up(axes->rows, PANEL_WIDTH), weights, error));
    memset(weights->values, 0, matrix_bytes(weights));
    transpose(axes, axes->dim, weights);
    return STATUS_OK;
}

static void multiply(const CpuKernels *kernels, const Matrix *rows, const Matrix *weights,
                     const Matrix *products) {
#pragma omp parallel for
    for (size_t first = 0; first < rows->rows; first += TILE_QUERIES)
        kernels->codes.multiply(matrix_row(rows, first), min_size(TILE_QUERIES, rows->rows - first),
                                weights, matrix_row(products, first));
}

size_t pca_memory(size_t rows, size_t dim, size_t count) {
    return count ? 2 * (rows * (dim + count) + dim * count) * sizeof(float) : 0;
}

Status pca_fit(const CpuKernels *kernels, const Matrix *rows, Metric metric, size_t count,
               size_t rounds, Random *random, Pca *pca, Error *error) {
    Matrix centred = {0}, columns = {0}, weights = {0}, padded = {0}, *axes = &pca->axes;
    *pca = (Pca){0};
    Status status;
    TRY_OR_DONE(standardise(rows, metric, &centred, error));
    TRY_OR_DONE(matrix_create(rows->dim, rows->rows, &columns, error));
    TRY_OR_DONE(matrix_create(rows->rows, round_up(count, PANEL_WIDTH), &padded, error));
    TRY_OR_DONE(matrix_create(rows->rows, count, &pca->projected, error));
    TRY_OR_DONE(matrix_create(count, rows->dim, axes, error));
    transpose(&centred, rows->dim, &columns);
    for (size_t i = 0; i < count * rows->dim; i++)
        axes->values[i] = (float)random_normal(random);
    for (size_t round = 0; round < rounds; round++) {
        if (round > 0) { // each axis becomes the sum of the rows, weighted by their coordinates
            multiply(kernels, &columns, &padded, &weights);
            transpose(&weights, count, axes);
        }
        orthonormalise(kernels, axes);
        matrix_destroy(&weights);
        TRY_OR_DONE(pca_weights(axes, &weights, error));
        multiply(kernels, &centred, &weights, &padded);
    }
    for (size_t row = 0; row < rows->rows; row++)
        memcpy(matrix_row(&pca->projected, row), matrix_row(&padded, row), count * sizeof(float));
done:
    matrix_destroy(&centred);
    matrix_destroy(&columns);
    matrix_destroy(&weights);
    matrix_destroy(&padded);
    return status;
}

void pca_destroy(Pca *pca) {
    matrix_destroy(&pca->axes);
    matrix_destroy(&pca->projected);
}
