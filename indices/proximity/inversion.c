#include "indices/proximity/inversion.h"

#include "base/memory.h"

#include <float.h>
#include <math.h>

// The pole's distance from the mean, in radii: towards the origin, or for opposite queries away
// from it.
#define POLE_OFFSET 1.0
#define OPPOSITE_POLE_OFFSET 0.7

static double squared_distance(const float *row, const double *to, size_t dim) {
    double sum = 0;
#pragma omp simd reduction(+ : sum)
    for (size_t d = 0; d < dim; d++)
        sum += (row[d] - to[d]) * (row[d] - to[d]);
    return sum;
}

Status inversion_measure(const Vectors *base, const int32_t *ids, size_t count, RowMoments *moments,
                         Error *error) {
    *moments = (RowMoments){.dim = base->dim};
    TRY(ALLOCATE(moments->mean, base->dim, error));
    float *buffer = NULL;
    TRY(ALLOCATE(buffer, base->dim, error));
    for (size_t i = 0; i < count; i++) {
        const float *row = vectors_row(base, ids[i], buffer);
        for (size_t d = 0; d < base->dim; d++)
            moments->mean[d] += row[d];
    }
    double squared_length = 0, squares = 0;
    for (size_t d = 0; d < base->dim; d++) {
        moments->mean[d] /= (double)count;
        squared_length += moments->mean[d] * moments->mean[d];
    }
    for (size_t i = 0; i < count; i++)
        squares += squared_distance(vectors_row(base, ids[i], buffer), moments->mean, base->dim);
    free(buffer);
    moments->length = sqrt(squared_length);
    moments->radius = sqrt(squares / (double)count);
    return STATUS_OK;
}

// The pole is never farther from the mean than the origin is.
void inversion_place_pole(RowMoments *moments, bool opposite) {
    const double offset = (opposite ? OPPOSITE_POLE_OFFSET : POLE_OFFSET) * moments->radius;
    const double share = offset < moments->length ? offset / moments->length : 1;
    for (size_t d = 0; d < moments->dim; d++)
        moments->mean[d] *= opposite ? 1 + share : 1 - share;
}

// A row that is too near the pole to be inverted goes to the origin. The rows far from the pole
// land there too, so searches pass it.
static void invert(const void *context, Matrix *rows) {
    const double *pole = context;
#pragma omp parallel for
    for (size_t number = 0; number < rows->rows; number++) {
        float *row = matrix_row(rows, number);
        const double square = squared_distance(row, pole, rows->dim);
        const double factor = square < (double)FLT_MIN * FLT_MIN ? 0 : 1 / square;
        for (size_t d = 0; d < rows->dim; d++)
            row[d] = (float)((row[d] - pole[d]) * factor);
    }
}

RowTransform inversion_about(const double *pole) {
    return (RowTransform){invert, pole};
}
