// Orthogonal iteration from random axes. It is slow only to tell apart axes of nearly the same
// variance, and those serve equally well.
#include "indices/kmeans/quality/principal.h"

#include "base/memory.h"

#include <string.h>

enum { ROUNDS = 10, STRIPE = 64 };

static Status standardise(const Matrix *rows, Metric metric, Matrix *centred, Error *error) {
    const Space space = {.metric = metric, .dim = rows->dim};
    double *mean = NULL, reach = 0;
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
            reach = offset > reach ? offset : reach;
        }
    }
    const double factor = reach > 0 ? 1 / reach : 0;
    for (size_t row = 0; row < rows->rows; row++)
        for (size_t d = 0; d < rows->dim; d++)
            matrix_row(centred, row)[d] = (float)((matrix_row(centred, row)[d] - mean[d]) * factor);
    free(mean);
    return STATUS_OK;
}

// Takes the earlier axes out of one, and returns the length that is left.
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

// An axis that shrinks again the second time was only rounding: the rows span no more. It becomes
// 0.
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

// Each axis becomes the sum of the rows, weighted by how far they reach along it.
static void turn_axes(const Matrix *centred, const Matrix *projected, Matrix *axes) {
#pragma omp parallel for
    for (size_t first = 0; first < axes->dim; first += STRIPE) {
        const size_t width = min_size(STRIPE, axes->dim - first);
        float sums[MOST_PRINCIPAL_AXES][STRIPE] = {0};
        for (size_t row = 0; row < centred->rows; row++)
            for (size_t i = 0; i < axes->rows; i++)
                for (size_t d = 0; d < width; d++)
                    sums[i][d] +=
                        matrix_row(projected, row)[i] * matrix_row(centred, row)[first + d];
        for (size_t i = 0; i < axes->rows; i++)
            memcpy(matrix_row(axes, i) + first, sums[i], width * sizeof(float));
    }
}

Status principal_project(const CpuKernels *kernels, const Matrix *rows, Metric metric,
                         Random *random, Matrix *projected, Error *error) {
    const size_t count = min_size(rows->dim, MOST_PRINCIPAL_AXES);
    Matrix centred = {0}, axes = {0};
    Status status;
    TRY(matrix_create(rows->rows, count, projected, error));
    TRY_OR_DONE(standardise(rows, metric, &centred, error));
    TRY_OR_DONE(matrix_create(count, rows->dim, &axes, error));
    for (size_t i = 0; i < count * rows->dim; i++)
        axes.values[i] = (float)random_normal(random);
    for (size_t round = 0; round < ROUNDS; round++) {
        if (round > 0)
            turn_axes(&centred, projected, &axes);
        orthonormalise(kernels, &axes);
        project(kernels, &centred, &axes, projected);
    }
done:
    matrix_destroy(&centred);
    matrix_destroy(&axes);
    return status;
}
