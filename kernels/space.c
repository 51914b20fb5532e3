#include "kernels/space.h"

#include "base/scratch.h"

double space_squared_norm(const Space *space, const float *vector) {
    double squared_norm = 0;
#pragma omp simd reduction(+ : squared_norm)
    for (size_t d = 0; d < space->dim; d++)
        squared_norm += (double)vector[d] * vector[d];
    return squared_norm;
}

double space_longest(const Space *space, const Matrix *rows) {
    double most = 0;
#pragma omp parallel for reduction(max : most) if (matrix_bytes(rows) > MIB)
    for (size_t row = 0; row < rows->rows; row++) {
        const double squared_norm = space_squared_norm(space, matrix_row(rows, row));
        most = squared_norm > most ? squared_norm : most;
    }
    return sqrt(most);
}

Status space_find_longest(const Space *space, const Vectors *rows, double *longest, Error *error) {
    RowBlocks blocks;
    TRY(row_blocks_create(rows, &blocks, error));
    for (*longest = 0; row_blocks_next(&blocks);)
        *longest = fmax(*longest, space_longest(space, &blocks.rows));
    row_blocks_destroy(&blocks);
    return STATUS_OK;
}

double space_scale(const Space *space, const float *vector) {
    if (space->metric != METRIC_COSINE)
        return 1;
    const double squared_norm = space_squared_norm(space, vector);
    return squared_norm > 0 ? 1 / sqrt(squared_norm) : 0;
}

Status space_find_scales(const Space *space, const Vectors *vectors, const int32_t *rows,
                         size_t count, double **scales, Error *error) {
    if (space->metric != METRIC_COSINE)
        return STATUS_OK;
    TRY(ALLOCATE(*scales, count, error));
    Scratch buffers;
    TRY(scratch_create_rows(1, space->dim, &buffers, error));
#pragma omp parallel for
    for (size_t i = 0; i < count; i++)
        (*scales)[i] = space_scale(
            space, vectors_row(vectors, rows ? (size_t)rows[i] : i, scratch_rows(&buffers)));
    free(buffers.bytes);
    return STATUS_OK;
}

double space_query_scale(const Space *space, const float *query) {
    if (space->metric != METRIC_IP)
        return space_scale(space, query);
    int exponent;
    frexp(sqrt(space_squared_norm(space, query)), &exponent);
    return ldexp(1, -exponent);
}

// The centre is the median of a few evenly spaced rows: an outlier would drag a mean away.
Status space_create(Vectors base, Metric metric, Space *space, Error *error) {
    // The dot product and the norms are off by at most 1.5 * dim * epsilon of the norms' half sum;
    // the rest of the slack covers centring and the limit's own rounding.
    *space = (Space){metric, base.dim, NULL, 2 * (float)(base.dim + 4) * FLT_EPSILON};
    TRY(ALLOCATE(space->centre, base.dim, error));
    if (metric == METRIC_IP)
        return STATUS_OK;

    const size_t count = min_size(base.rows, CENTRE_SAMPLE);
    Matrix rows;
    TRY(vectors_gather_evenly(&base, count, &rows, error));
    double scales[CENTRE_SAMPLE];
    for (size_t i = 0; i < count; i++)
        scales[i] = space_scale(space, matrix_row(&rows, i));
    for (size_t d = 0; d < base.dim; d++) {
        float sorted[CENTRE_SAMPLE] = {0};
        for (size_t i = 0; i < count; i++) {
            const float value = (float)(matrix_row(&rows, i)[d] * scales[i]);
            size_t place = i;
            for (; place > 0 && sorted[place - 1] > value; place--)
                sorted[place] = sorted[place - 1];
            sorted[place] = value;
        }
        space->centre[d] = sorted[count / 2];
    }
    matrix_destroy(&rows);
    return STATUS_OK;
}

void space_destroy(Space *space) {
    free(space->centre);
    *space = (Space){0};
}
