// Principal component analysis (PCA) by orthogonal iteration. It starts from random axes, and in
// each round multiplies them by the rows' covariance matrix and makes them orthonormal again. The
// covariance matrix itself is never formed. Convergence is slow only between axes of nearly equal
// variance, and either of those serves as well as the other.
#include "clustering/pca.h"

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

static void project(const CpuKernels *kernels, const Matrix *centred, const Matrix *axes,
                    Matrix *projected) {
#pragma omp parallel for
    for (size_t row = 0; row < centred->rows; row++)
        for (size_t i = 0; i < axes->rows; i++)
            matrix_row(projected, row)[i] =
                (float)kernels->product(matrix_row(centred, row), matrix_row(axes, i), axes->dim);
}

// Each axis becomes the sum of the rows, weighted by their coordinates along it.
static void multiply_by_covariance(const Matrix *centred, const Matrix *projected, Matrix *axes) {
#pragma omp parallel for
    for (size_t i = 0; i < axes->rows; i++) {
        float *restrict axis = memset(matrix_row(axes, i), 0, axes->dim * sizeof(float));
        for (size_t row = 0; row < centred->rows; row++) {
            const float weight = matrix_row(projected, row)[i], *values = matrix_row(centred, row);
            for (size_t d = 0; d < axes->dim; d++)
                axis[d] += weight * values[d];
        }
    }
}

Status pca_fit(const CpuKernels *kernels, const Matrix *rows, Metric metric, size_t count,
               size_t rounds, Random *random, Pca *pca, Error *error) {
    Matrix centred = {0}, *axes = &pca->axes, *projected = &pca->projected;
    *pca = (Pca){0};
    Status status;
    TRY(matrix_create(rows->rows, count, projected, error));
    TRY_OR_DONE(standardise(rows, metric, &centred, error));
    TRY_OR_DONE(matrix_create(count, rows->dim, axes, error));
    for (size_t i = 0; i < count * rows->dim; i++)
        axes->values[i] = (float)random_normal(random);
    for (size_t round = 0; round < rounds; round++) {
        if (round > 0)
            multiply_by_covariance(&centred, projected, axes);
        orthonormalise(kernels, axes);
        project(kernels, &centred, axes, projected);
    }
done:
    matrix_destroy(&centred);
    return status;
}

void pca_destroy(Pca *pca) {
    matrix_destroy(&pca->axes);
    matrix_destroy(&pca->projected);
}
