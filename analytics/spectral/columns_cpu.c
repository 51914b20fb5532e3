// The eigensolver's operations on blocks, on the CPU, in vectors of four floats.
#include "analytics/spectral/columns.h"

#include <string.h>

typedef float Lanes __attribute__((vector_size(COLUMN_LANES * sizeof(float))));

// A row is processed in strips of up to STRIP vectors, so that a strip's sums stay in registers.
enum { STRIP = 3, ROWS_PER_CHUNK = 256, LEAST_PARALLEL_WORK = 1 << 16 };

#define INLINE static inline __attribute__((always_inline))
#define FOR_STRIP(i, count) _Pragma("GCC unroll 4") for (size_t i = 0; (i) < (count); (i)++)

static Lanes *row_of(const ColumnBlock *columns, size_t row) {
    return (Lanes *)(columns->values + row * columns->width);
}

static size_t lanes_in(const ColumnBlock *columns) {
    return columns->width / COLUMN_LANES;
}

// Calls function(..., first, count) on each strip of a row. `count` is a compile-time constant in
// each call, so that the function's loops unroll.
#define EACH_STRIP(columns, function, ...)                                                         \
    do {                                                                                           \
        size_t first = 0;                                                                          \
        for (; first + STRIP <= lanes_in(columns); first += STRIP)                                 \
            function(__VA_ARGS__, first, STRIP);                                                   \
        if (lanes_in(columns) - first == 2)                                                        \
            function(__VA_ARGS__, first, 2);                                                       \
        else if (lanes_in(columns) - first == 1)                                                   \
            function(__VA_ARGS__, first, 1);                                                       \
    } while (0)

// Adds up weight (x[row] - x[target]) over a row's arcs. The partial sums of a long row are
// combined by Kahan summation.
INLINE void sum_differences(const Csr *graph, const ColumnBlock *x, size_t row, Lanes *sums,
                            size_t first, size_t count) {
    const Lanes *own = row_of(x, row) + first;
    const size_t end = graph->offsets[row + 1];
    Lanes lost[STRIP] = {0};
    for (size_t arc = graph->offsets[row]; arc < end;) {
        Lanes run[STRIP];
        FOR_STRIP(i, count) run[i] = lost[i];
        for (const size_t stop = min_size(arc + ARCS_PER_SUM, end); arc < stop; arc++) {
            const Lanes *other = row_of(x, graph->targets[arc]) + first;
            FOR_STRIP(i, count) run[i] += graph->weights[arc] * (own[i] - other[i]);
        }
        FOR_STRIP(i, count) {
            const Lanes sum = sums[i] + run[i];
            lost[i] = run[i] - (sum - sums[i]);
            sums[i] = sum;
        }
    }
}

INLINE void relax_strip(const Laplacian *matrix, const Relaxation *step, const ColumnBlock *to,
                        size_t row, size_t first, size_t count) {
    const Diagonal diagonal = matrix->diagonal[row];
    const float extra = diagonal.potential + step->shift * diagonal.mass;
    const float scale = step->damping / (diagonal.strength + extra);
    Lanes sums[STRIP] = {0};
    if (step->x)
        sum_differences(&matrix->graph, step->x, row, sums, first, count);
    FOR_STRIP(i, count) {
        const Lanes x = step->x ? row_of(step->x, row)[first + i] : (Lanes){0};
        const Lanes b = step->b ? row_of(step->b, row)[first + i] : (Lanes){0};
        const Lanes residual = b - step->factor * (sums[i] + extra * x);
        row_of(to, row)[first + i] = step->damping != 0 ? x + scale * residual : residual;
    }
}

static Status relax(const Laplacian *matrix, Relaxation step, const ColumnBlock *to, Error *error) {
    (void)error;
    const size_t work = (to->rows + (step.x ? matrix->graph.arcs : 0)) * lanes_in(to);
#pragma omp parallel for schedule(dynamic, ROWS_PER_CHUNK) if (work > LEAST_PARALLEL_WORK)
    for (size_t row = 0; row < to->rows; row++)
        EACH_STRIP(to, relax_strip, matrix, &step, to, row);
    return STATUS_OK;
}

static float mass_of(const Laplacian *masses, size_t row) {
    return masses ? masses->diagonal[row].mass : 1;
}

INLINE void combine_strip(const Combination *sum, const ColumnBlock *to, size_t row, size_t first,
                          size_t count) {
    const Lanes *coefficients = row_of(sum->coefficients, 0) + first;
    Lanes sums[STRIP] = {0};
    for (size_t group = 0; group < lanes_in(sum->from); group++) {
        const Lanes from = row_of(sum->from, row)[group];
        FOR_STRIP(lane, COLUMN_LANES) {
            FOR_STRIP(i, count) sums[i] += from[lane] * coefficients[i];
            coefficients += lanes_in(to);
        }
    }
    FOR_STRIP(i, count) {
        const Lanes base = sum->base ? row_of(sum->base, row)[first + i] : (Lanes){0};
        row_of(to, row)[first + i] = base + mass_of(sum->masses, row) * sums[i];
    }
}

static Status combine(Combination sum, const ColumnBlock *to, Error *error) {
    (void)error;
#pragma omp parallel for if (to->rows * sum.from->width * lanes_in(to) > LEAST_PARALLEL_WORK)
    for (size_t row = 0; row < to->rows; row++)
        EACH_STRIP(to, combine_strip, &sum, to, row);
    return STATUS_OK;
}

// Adds the rows from `start` to `end` to one tile of the Gram matrix: four columns of a, times a
// strip of b's columns.
INLINE void gram_strip(const Gram *product, size_t start, size_t end, size_t group, Lanes *sums,
                       size_t first, size_t count) {
    Lanes run[COLUMN_LANES][STRIP] = {0};
    for (size_t row = start; row < end; row++) {
        const Lanes a = row_of(product->a, row)[group] * mass_of(product->masses, row);
        const Lanes *b = row_of(product->b, row) + first;
        FOR_STRIP(lane, COLUMN_LANES) FOR_STRIP(i, count) run[lane][i] += a[lane] * b[i];
    }
    sums += group * COLUMN_LANES * lanes_in(product->b) + first;
    FOR_STRIP(lane, COLUMN_LANES) {
        FOR_STRIP(i, count) sums[lane * lanes_in(product->b) + i] += run[lane][i];
    }
}

static Status gram(Gram product, const ColumnBlock *to, Error *error) {
    (void)error;
    const size_t rows = product.a->rows;
#pragma omp parallel for if (rows * lanes_in(to) > LEAST_PARALLEL_WORK)
    for (size_t part = 0; part < to->rows; part++) {
        Lanes *sums = memset(row_of(to, part), 0, to->width * sizeof(float));
        const size_t end = part_start(part + 1, to->rows, rows);
        for (size_t row = part_start(part, to->rows, rows); row < end; row += ROWS_PER_SUM)
            for (size_t group = 0; group < lanes_in(product.a); group++)
                EACH_STRIP(product.b, gram_strip, &product, row, min_size(row + ROWS_PER_SUM, end),
                           group, sums);
    }
    return STATUS_OK;
}

static Status restrict_to(const Aggregates *aggregates, const ColumnBlock *fine,
                          const ColumnBlock *coarse, Error *error) {
    (void)error;
#pragma omp parallel for if (fine->rows * lanes_in(fine) > LEAST_PARALLEL_WORK)
    for (size_t row = 0; row < coarse->rows; row++) {
        const int32_t *members = group_members(&aggregates->groups, row);
        for (size_t i = 0; i < lanes_in(fine); i++) {
            Lanes sum = {0};
            for (size_t member = 0; member < group_size(&aggregates->groups, row); member++)
                sum += row_of(fine, members[member])[i];
            row_of(coarse, row)[i] = sum;
        }
    }
    return STATUS_OK;
}

static Status prolong(const Aggregates *aggregates, const ColumnBlock *coarse, float factor,
                      const ColumnBlock *fine, Error *error) {
    (void)error;
#pragma omp parallel for if (fine->rows * lanes_in(fine) > LEAST_PARALLEL_WORK)
    for (size_t row = 0; row < fine->rows; row++)
        for (size_t i = 0; i < lanes_in(fine); i++)
            row_of(fine, row)[i] += factor * row_of(coarse, aggregates->labels[row])[i];
    return STATUS_OK;
}

const ColumnSteps cpu_columns = {relax, combine, gram, restrict_to, prolong};
