#include "kernels/ties.h"

#include "base/memory.h"

// Longer rows have so many distances between them that few tie, and the filter rounds by more.
enum { MOST_UNITS = 64 };

// Denser rows seldom have a product of 0. The first few rows may be denser than the rest.
enum { VALUES_PER_NONZERO = 8, SPARE_ROWS = 16 };

// The rest of a gap is left to rounding.
#define USED_SHARE 0.875

// fmod() is exact, so Euclid's algorithm works on floats.
static double common_divisor(double a, double b) {
    while (b > 0) {
        const double rest = fmod(a, b);
        a = b;
        b = rest;
    }
    return a;
}

static bool all_multiples(const float *row, size_t dim, double unit) {
    const double per_unit = 1 / unit, rounder = 0x1.8p52;
    double misfit = 0;
#pragma omp simd reduction(+ : misfit)
    for (size_t d = 0; d < dim; d++)
        misfit += fabs((row[d] * per_unit + rounder - rounder) * unit - row[d]);
    return misfit == 0;
}

// The largest divisor of `unit` and of the row's values, where 0 stands for no value yet. NaN if
// the row is longer than MOST_UNITS of it.
static double refine_unit(const Space *space, const float *row, double unit) {
    const double length = sqrt(space_squared_norm(space, row));
    const bool fits = unit > 0 && all_multiples(row, space->dim, unit);
    for (size_t d = 0; !fits && d < space->dim && (unit == 0 || length <= MOST_UNITS * unit); d++)
        if (row[d] != 0 && fabsf(row[d]) != unit)
            unit = common_divisor(unit, fabsf(row[d]));
    return length <= MOST_UNITS * unit ? unit : NAN;
}

// The row's squared length in its own unit, or NaN if it has none.
static double squared_units(const Space *space, const float *row) {
    const double unit = refine_unit(space, row, 0);
    return unit == 0 ? 0 : space_squared_norm(space, row) / (unit * unit);
}

// The row's least positive value, times the scale. It is infinite for a zero row, and 0 if a value
// is negative.
static double least_positive(const float *row, size_t dim, double scale, size_t *nonzeros) {
    float least = INFINITY;
    for (size_t d = 0; d < dim; d++) {
        least = row[d] != 0 && row[d] < least ? row[d] : least;
        *nonzeros += row[d] != 0;
    }
    return isinf(least) ? least : fmax(0, least * scale);
}

static double common_unit(const Space *space, const Vectors *points, float *buffer) {
    double unit = 0;
    for (size_t row = 0; row < points->rows && !isnan(unit); row++)
        unit = refine_unit(space, vectors_row(points, row, buffer), unit);
    return isnan(unit) ? 0 : unit;
}

static double most_squared_units(const Space *space, const Vectors *points, float *buffer) {
    double most = 0;
    for (size_t row = 0; row < points->rows; row++) {
        const double squared = squared_units(space, vectors_row(points, row, buffer));
        if (isnan(squared))
            return 0;
        most = fmax(most, squared);
    }
    return most;
}

static double least_positive_if_sparse(const Space *space, const Vectors *points, float *buffer) {
    double least = INFINITY;
    for (size_t row = 0, nonzeros = 0; row < points->rows && least > 0; row++) {
        const float *values = vectors_row(points, row, buffer);
        least =
            fmin(least, least_positive(values, space->dim, space_scale(space, values), &nonzeros));
        if (VALUES_PER_NONZERO * nonzeros > (row + SPARE_ROWS) * space->dim)
            return 0;
    }
    return isinf(least) ? 0 : least;
}

Status ties_granularity(const Space *space, const Vectors *points, Granularity *granularity,
                        Error *error) {
    float *buffer = NULL;
    TRY(ALLOCATE_ALIGNED(buffer, space->dim, error));
    const Metric metric = space->metric;
    *granularity = (Granularity){
        metric == METRIC_COSINE ? 0 : common_unit(space, points, buffer),
        metric == METRIC_COSINE ? most_squared_units(space, points, buffer) : 0,
        metric == METRIC_EUCLIDEAN ? 0 : least_positive_if_sparse(space, points, buffer)};
    free(buffer);
    return STATUS_OK;
}

static bool is_zero(const float *row, size_t dim) {
    size_t d = 0;
    while (d < dim && row[d] == 0)
        d++;
    return d == dim;
}

// The part of a gap that the filter may rely on. `gap` is exact, or NaN if there is none.
static float usable(double gap) {
    return isnormal((float)gap) ? (float)(USED_SHARE * gap) : 0;
}

// Under cosine, with integers p, a and b for the product and the squared lengths, a squared cosine
// is p² / ab. Two of them differ by a multiple of 1 / aa'b, and two cosines by half that at least.
static double gap_anywhere(const Space *space, const Granularity *points, const float *query) {
    if (points->most_squared_units > 0)
        return 0.5 / (pow(points->most_squared_units, 2) * squared_units(space, query));
    if (points->unit == 0)
        return 0;
    if (space->metric == METRIC_IP)
        return points->unit * refine_unit(space, query, 0) * space_query_scale(space, query);
    return 0.5 * pow(refine_unit(space, query, points->unit), 2);
}

static double gap_at_right_angle(const Space *space, const Granularity *points,
                                 const float *query) {
    if (points->least_positive == 0)
        return 0;
    return points->least_positive *
           least_positive(query, space->dim, space_query_scale(space, query), &(size_t){0});
}

Gaps ties_gaps(const Space *space, const Granularity *points, const float *query) {
    if (space->metric != METRIC_EUCLIDEAN && is_zero(query, space->dim))
        return (Gaps){INFINITY, 0};
    return (Gaps){usable(gap_anywhere(space, points, query)),
                  usable(gap_at_right_angle(space, points, query))};
}
