#include "graphs/spectral/columns.h"

#include <string.h>

// A part stays in the first cache while the other columns pass.
enum { PART = 2048, LANES = 16, TOGETHER = 4 };

static float *column_at(const Columns *columns, size_t column) {
    return columns->values + column * columns->stride;
}

static Status open_columns(const Job *job, const Csr *matrix, size_t count, Columns *columns,
                           Error *error) {
    columns->stride = round_up(columns->rows, LANES);
    columns->parts = divide_up(columns->stride, PART);
    TRY(WORKSPACE_ARRAY(job->workspace, columns->values, count * columns->stride, error));
    TRY(WORKSPACE_ARRAY(job->workspace, columns->factor, 2 * columns->rows, error));
    columns->sums = columns->factor + columns->rows;
    memset(columns->values, 0, count * columns->stride * sizeof *columns->values);
    return product_create(job->workspace, matrix, BALANCE_MERGE_PATH, &columns->product, error);
}

static Status write_column(const Columns *columns, size_t column, const float *values,
                           Error *error) {
    (void)error;
    memcpy(column_at(columns, column), values, columns->rows * sizeof *values);
    return STATUS_OK;
}

static Status read_column(const Columns *columns, size_t column, float *values, Error *error) {
    (void)error;
    memcpy(values, column_at(columns, column), columns->rows * sizeof *values);
    return STATUS_OK;
}

static Status multiply(const Columns *columns, size_t from, size_t to, Error *error) {
    (void)error;
#pragma omp parallel for if (columns->parts > 1)
    for (size_t row = 0; row < columns->rows; row++)
        columns->factor[row] = column_at(columns, from)[row];
    product_apply(&columns->product, columns->factor, columns->sums);
#pragma omp parallel for if (columns->parts > 1)
    for (size_t row = 0; row < columns->rows; row++)
        column_at(columns, to)[row] = (float)columns->sums[row];
    return STATUS_OK;
}

static float dot_of(const float *a, const float *b, size_t count) {
    float lanes[LANES] = {0}, sum = 0;
    for (size_t i = 0; i < count; i += LANES)
#pragma omp simd
        for (size_t lane = 0; lane < LANES; lane++)
            lanes[lane] += a[i + lane] * b[i + lane];
    for (size_t lane = 0; lane < LANES; lane++)
        sum += lanes[lane];
    return sum;
}

static Status dot(const Columns *columns, size_t column, size_t first, size_t count, Error *error) {
    (void)error;
#pragma omp parallel for if (columns->parts > 1)
    for (size_t row = 0; row < columns->stride; row += PART)
        for (size_t i = 0; i < count; i++)
            columns->partial_sums[row / PART * count + i] =
                dot_of(column_at(columns, column) + row, column_at(columns, first + i) + row,
                       min_size(PART, columns->stride - row));
    return STATUS_OK;
}

static inline void add_shares(const float *restrict values, size_t stride,
                              const float *restrict shares, size_t count, float *restrict sums,
                              size_t length) {
    for (size_t j = 0; j < length; j++)
        for (size_t i = 0; i < count; i++)
            sums[j] += shares[i] * values[i * stride + j];
}

static Status mix(const Columns *columns, size_t to, size_t first, size_t count,
                  const float *shares, Error *error) {
    (void)error;
#pragma omp parallel for if (columns->parts > 1)
    for (size_t row = 0; row < columns->stride; row += PART) {
        const size_t length = min_size(PART, columns->stride - row);
        float sums[PART] = {0};
        size_t i = 0;
        for (; i + TOGETHER <= count; i += TOGETHER)
            add_shares(column_at(columns, first + i) + row, columns->stride, shares + i, TOGETHER,
                       sums, length);
        for (; i < count; i++)
            add_shares(column_at(columns, first + i) + row, columns->stride, shares + i, 1, sums,
                       length);
        memcpy(column_at(columns, to) + row, sums, length * sizeof *sums);
    }
    return STATUS_OK;
}

const ColumnSteps cpu_columns = {open_columns, write_column, read_column, multiply, dot, mix};
