#include "kernels/space.h"

#include "base/memory.h"

enum { CENTRE_SAMPLE = 31 };

double space_squared_norm(const Space *space, const float *vector) {
    double squared_norm = 0;
#pragma omp simd reduction(+ : squared_norm)
    for (size_t d = 0; d < space->dim; d++)
        squared_norm += (double)vector[d] * vector[d];
    return squared_norm;
}

double space_longest(const Space *space, const Matrix *rows) {
    double most = 0;
    for (size_t row = 0; row < rows->rows; row++) {
        const double squared_norm = space_squared_norm(space, matrix_row(rows, row));
        most = squared_norm > most ? squared_norm : most;
    }
    return sqrt(most);
}

double space_scale(const Space *space, const float *vector) {
    if (space->metric != METRIC_COSINE)
        return 1;
    const double squared_norm = space_squared_norm(space, vector);
    return squared_norm > 0 ? 1 / sqrt(squared_norm) : 0;
}

double space_query_scale(const Space *space, const float *query) {
    if (space->metric != METRIC_IP)
        return space_scale(space, query);
    int exponent;
    frexp(sqrt(space_squared_norm(space, query)), &exponent);
    return ldexp(1, -exponent);
}

// The centre is the median of a few evenly spaced rows: an outlier would drag a mean away.
Status space_create(const Matrix *base, Metric metric, Space *space, Error *error) {
    // The dot product and the norms are off by at most 1.5 * dim * epsilon of the norms' half sum;
    // the rest of the slack covers centring and the limit's own rounding.
    *space = (Space){metric, base->dim, NULL, 2 * (float)(base->dim + 4) * FLT_EPSILON};
    TRY(ALLOCATE(space->centre, base->dim, error));
    if (metric == METRIC_IP)
        return STATUS_OK;

    const size_t count = min_size(base->rows, CENTRE_SAMPLE);
    const float *rows[CENTRE_SAMPLE];
    double scales[CENTRE_SAMPLE];
    for (size_t i = 0; i < count; i++) {
        rows[i] = matrix_row(base, i * base->rows / count);
        scales[i] = space_scale(space, rows[i]);
    }
    for (size_t d = 0; d < base->dim; d++) {
        float sorted[CENTRE_SAMPLE] = {0};
        for (size_t i = 0; i < count; i++) {
            const float value = (float)(rows[i][d] * scales[i]);
            size_t place = i;
            for (; place > 0 && sorted[place - 1] > value; place--)
                sorted[place] = sorted[place - 1];
            sorted[place] = value;
        }
        space->centre[d] = sorted[count / 2];
    }
    return STATUS_OK;
}

void space_destroy(Space *space) {
    free(space->centre);
    *space = (Space){0};
}
