// Sparse matrix-vector multiplication on the CPU, in float64. spmv.h describes the method.
#include "analytics/spmv.h"

#include <omp.h>

// The merge path's parts have a fixed size, so the rounding does not depend on the thread count.
enum { STEPS_PER_PART = 1 << 15, SHORT_ROW = 4 };

static PathPosition position_on_path(const Csr *matrix, size_t step) {
    size_t low = 0, high = matrix->vertices;
    while (low < high) {
        const size_t middle = (low + high + 1) / 2;
        if (matrix->offsets[middle] + middle <= step)
            low = middle;
        else
            high = middle - 1;
    }
    return (PathPosition){low, step - low};
}

Status spmv_create(Workspace *workspace, const Csr *matrix, LoadBalance balance, Spmv *spmv,
                   Error *error) {
    const size_t steps = matrix->vertices + matrix->arcs;
    const size_t parts =
        balance == BALANCE_ROWS ? (size_t)omp_get_max_threads() : divide_up(steps, STEPS_PER_PART);
    *spmv = (Spmv){.matrix = *matrix, .parts = parts};
    TRY(WORKSPACE_ARRAY(workspace, spmv->starts, parts + 1, error));
    TRY(WORKSPACE_ARRAY(workspace, spmv->carries, parts, error));
    for (size_t part = 0; part <= parts; part++) {
        const size_t row = part_start(part, parts, matrix->vertices);
        spmv->starts[part] = balance == BALANCE_ROWS
                                 ? (PathPosition){row, matrix->offsets[row]}
                                 : position_on_path(matrix, min_size(part * STEPS_PER_PART, steps));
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

// A branch on the end of a short row would often be mispredicted. So this always reads SHORT_ROW
// arcs, and multiplies those past the row's end by 0.
static inline double sum_short_row(const uint32_t *targets, const float *weights, size_t arc,
                                   size_t end, const double *values) {
    static const double counts[2 * SHORT_ROW] = {1, 1, 1, 1};
    const double *count = counts + SHORT_ROW - min_size(end - arc, SHORT_ROW);
    double sum = sum_arcs(targets, weights, arc + SHORT_ROW, end, values);
    for (size_t i = 0; i < SHORT_ROW; i++)
        sum += count[i] * values[targets[arc + i]] * (weights ? weights[arc + i] : 1);
    return sum;
}

// Writes the sums of the rows that end in one part, and returns the part's carry.
static inline double sum_part(const Csr *matrix, const float *weights, const PathPosition *starts,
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

void spmv_apply(const Spmv *spmv, const double *values, double *sums) {
    const Csr *matrix = &spmv->matrix;
#pragma omp parallel for schedule(dynamic) if (spmv->parts > 1)
    for (size_t part = 0; part < spmv->parts; part++) {
        const PathPosition *starts = spmv->starts + part;
        // Two calls, so that each is compiled without the test for weights.
        spmv->carries[part] = matrix->weights
                                  ? sum_part(matrix, matrix->weights, starts, values, sums)
                                  : sum_part(matrix, NULL, starts, values, sums);
    }
    for (size_t part = 1; part < spmv->parts; part++)
        sums[spmv->starts[part].row] += spmv->carries[part - 1];
}
