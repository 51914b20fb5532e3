// The arithmetic by which a scan filters candidates, on any device.
//
// Half a squared distance is |x|²/2 + |q|²/2 - x·q, which costs one multiply-add a dimension but
// cancels in float32. So vectors are centred (and for cosine normalised) to keep their norms small,
// and that form is only a filter: a point survives unless
//
//     bias(x) - x·q  >  limit(q, k-th distance so far)
//
// where both sides give away `slack`, enough to cover all rounding. Survivors are ranked by direct
// differences of the original values. kernels/opencl/space.cl holds the same formulas.
//
// Under ip, x·q is the answer itself, and rounds by a share of |x||q|. The centre is the origin,
// the query is scaled to a length of at most 1, and so a bias of -slack·|x| covers the rounding.
#pragma once

#include "base/vectors.h"

#include <float.h>
#include <math.h>

typedef struct {
    Metric metric;
    size_t dim;
    float *centre;
    float slack; // relative
} Space;

// How many evenly spaced rows place the centre.
enum { CENTRE_SAMPLE = 31 };

// `base` only places the centre, which changes the speed of a search and never its result.
MUST_CHECK Status space_create(Vectors base, Metric metric, Space *space, Error *error);
void space_destroy(Space *space);

double space_squared_norm(const Space *space, const float *vector);

// The length of the longest row.
double space_longest(const Space *space, const Matrix *rows);
MUST_CHECK Status space_find_longest(const Space *space, const Vectors *rows, double *longest,
                                     Error *error);

// What a vector is multiplied by: 1, or for cosine 1 / |vector|, and 0 for a zero vector.
double space_scale(const Space *space, const float *vector);

// Under cosine, a new array of the scales of the listed rows, or of the first `count` if `rows` is
// NULL. Under the other metrics it stays NULL.
MUST_CHECK Status space_find_scales(const Space *space, const Vectors *vectors, const int32_t *rows,
                                    size_t count, double **scales, Error *error);

// As space_scale() for a query; but under ip the power of two that gives it a length from 1/2 to 1.
double space_query_scale(const Space *space, const float *query);

// A centred vector whose dot products could overflow gets a bias that passes every filter.
static inline float space_bias(const Space *space, float squared_norm) {
    if (space->metric == METRIC_IP) // each square may have underflowed
        return -space->slack * sqrtf(squared_norm + FLT_MIN * MAX_DIM);
    return squared_norm < 1e37F ? 0.5F * (1 - space->slack) * squared_norm : -INFINITY;
}

// Under cosine, widens a squared distance to cover the rounding of normalising.
static inline double space_widened(const Space *space, double squared_distance) {
    if (space->metric != METRIC_COSINE)
        return squared_distance;
    const double chord = sqrt(squared_distance) + 4 * FLT_EPSILON;
    return chord * chord;
}

static inline double space_underflow(const Space *space) {
    return 4 * (double)FLT_MIN * (double)space->dim;
}

// The largest estimate that a point within this distance can have. An estimate is a score plus the
// query's bias.
static inline float space_limit(const Space *space, double squared_distance) {
    return (float)(0.5 * (1 + space->slack) * space_widened(space, squared_distance) +
                   space_underflow(space));
}

// The most that a squared distance can be, given its `estimate`, a finite sum of a score and the
// query's bias. `margin` is the slack times the query's squared norm. The point's is unknown, but
// at most 1.5 times that plus 3 times the squared distance.
static inline double space_farthest(const Space *space, float estimate, float margin) {
    const double most =
        (estimate + 2.6 * margin + space_underflow(space)) / (0.5 - 3 * space->slack);
    return space_widened(space, most > 0 ? most : 0);
}

// The distance that users see, from the one that ranks: -dot, or else the squared distance between
// scaled vectors.
static inline float space_reported_distance(const Space *space, double distance) {
    if (space->metric == METRIC_IP)
        return (float)distance + 0.0F; // turns -0 into 0
    return (float)(space->metric == METRIC_COSINE ? distance / 2 : sqrt(distance));
}
