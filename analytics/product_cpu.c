#include "analytics/product.h"

#include <omp.h>

// Parts do not depend on the threads, so neither does the rounding.
enum { STEPS_A_PART = 1 << 15, SHORT_ROW = 4 };

static PathPlace place_on_path(const Csr *matrix, size_t step) {
    size_t low = 0, high = matrix->vertices;
    while (low < high) {
        const size_t middle = (low + high + 1) / 2;
        if (matrix->offsets[middle] + middle <= step)
            low = middle;
        else
            high = middle - 1;
    }
    return (PathPlace){low, step - low};
}

Status product_create(Workspace *workspace, const Csr *matrix, Balance balance, Product *product,
                      Error *error) {
    const size_t steps = matrix->vertices + matrix->arcs;
    const size_t parts =
        balance == BALANCE_ROWS ? (size_t)omp_get_max_threads() : divide_up(steps, STEPS_A_PART);
    *product = (Product){.matrix = *matrix, .parts = parts};
    TRY(WORKSPACE_ARRAY(workspace, product->starts, parts + 1, error));
    TRY(WORKSPACE_ARRAY(workspace, product->carries, parts, error));
    for (size_t part = 0; part <= parts; part++) {
        const size_t row = part_start(part, parts, matrix->vertices);
        product->starts[part] = balance == BALANCE_ROWS
                                    ? (PathPlace){row, matrix->offsets[row]}
                                    : place_on_path(matrix, min_size(part * STEPS_A_PART, steps));
    }
    return STATUS_OK;
}

static inline double sum_arcs(const uint32_t *targets, const float *weights, size_t arc, size_t end,
                              const double *values) {
    double even = 0, odd = 0;
    for (; arc + 1 < end; arc += 2) {
        even += values[targets[arc]] * (weights ? weights[arc] : 1);
        odd += values[targets[arc + 1]] * (weights ? weights[arc + 1] : 1);
    }
    if (arc < end)
        even += values[targets[arc]] * (weights ? weights[arc] : 1);
    return even + odd;
}

// The end of a short row cannot be predicted, so it reads on into the next, and counts that as 0.
static inline double sum_short_row(const uint32_t *targets, const float *weights, size_t arc,
                                   size_t end, const double *values) {
    static const double counts[2 * SHORT_ROW] = {1, 1, 1, 1};
    const double *count = counts + SHORT_ROW - min_size(end - arc, SHORT_ROW);
    double sum = sum_arcs(targets, weights, arc + SHORT_ROW, end, values);
    for (size_t i = 0; i < SHORT_ROW; i++)
        sum += count[i] * values[targets[arc + i]] * (weights ? weights[arc + i] : 1);
    return sum;
}

// Returns the carry.
static inline double sum_part(const Csr *matrix, const float *weights, const PathPlace *starts,
                              const double *values, double *sums) {
    size_t arc = starts[0].arc, row = starts[0].row;
    if (matrix->arcs < SHORT_ROW * matrix->vertices)
        for (; row < starts[1].row && arc + SHORT_ROW <= matrix->arcs; arc = matrix->offsets[++row])
            sums[row] =
                sum_short_row(matrix->targets, weights, arc, matrix->offsets[row + 1], values);
    for (; row < starts[1].row; arc = matrix->offsets[++row])
        sums[row] = sum_arcs(matrix->targets, weights, arc, matrix->offsets[row + 1], values);
    return sum_arcs(matrix->targets, weights, arc, starts[1].arc, values);
}

void product_apply(const Product *product, const double *values, double *sums) {
    const Csr *matrix = &product->matrix;
#pragma omp parallel for schedule(dynamic) if (product->parts > 1)
    for (size_t part = 0; part < product->parts; part++) {
        const PathPlace *starts = product->starts + part;
        // Two calls, so that each is compiled without the test for weights.
        product->carries[part] = matrix->weights
                                     ? sum_part(matrix, matrix->weights, starts, values, sums)
                                     : sum_part(matrix, NULL, starts, values, sums);
    }
    for (size_t part = 1; part < product->parts; part++)
        sums[product->starts[part].row] += product->carries[part - 1];
}
