// Lets a scan skip the points that only tie with a query's k-th nearest, which it would otherwise
// have to rank exactly.
//
// Ties are broken by id, so a point with a later id than the k-th has to be strictly nearer. A
// filter that rounds can tell that from a tie only if there are gaps between the distances that can
// occur. There are for small integers, for sparse data around a product of 0, and for a query that
// is equally far from everything. The gap is then subtracted from the filter's limit for the later
// ids. Equal rows are another source of ties: see duplicates.h.
#pragma once

#include "kernels/space.h"

// What the values of some points have in common. Each member is 0 if it does not apply.
typedef struct {
    // They are small multiples of this. Under cosine each row has a unit of its own instead.
    double unit;
    double most_squared_units; // under cosine, the largest squared length of a row in its unit
    double least_positive;     // once scaled, if most values are 0 and none is negative
} Granularity;

// On ordinary floats this gives up after a few rows.
MUST_CHECK Status ties_granularity(const Space *space, const Vectors *points,
                                   Granularity *granularity, Error *error);

// A point that is nearer to the query than another has an estimate that is lower by at least so
// much. Mirrored in scan.cl.
typedef struct {
    float anywhere;
    float at_right_angle; // if the other's product with the query is 0
} Gaps;

Gaps ties_gaps(const Space *space, const Granularity *points, const float *query);

// The gap below an estimate: half a squared distance, or under ip -dot with the scaled query.
static inline float ties_gap_below(const Space *space, Gaps gaps, double estimate) {
    if (space->metric != METRIC_IP && estimate == 0)
        return INFINITY;
    const double product = space->metric == METRIC_IP ? estimate : 1 - estimate;
    return 8 * fabs(product) < gaps.at_right_angle ? fmaxf(gaps.anywhere, gaps.at_right_angle)
                                                   : gaps.anywhere;
}
