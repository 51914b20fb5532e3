// The gap statistic over the number of clusters, and what its shape says about that number.
#pragma once

#include <stdbool.h>
#include <stddef.h>

typedef struct {
    size_t clusters;
    double inertia;    // per row; this is the elbow curve
    double gap, error; // the statistic, and its standard error
} GapPoint;

// Release `points` with free(). They are in ascending order of clusters, from 1.
typedef struct {
    GapPoint *points;
    size_t count, chosen; // the number of points, and the number of clusters that was chosen
    size_t sampled;       // the number of rows in the sample
    bool by_elbow;        // the data has structure, but no natural number of clusters
    bool at_limit;        // the answer lies beyond the most clusters allowed
} GapCurve;

static inline const GapPoint *gap_last_point(const GapCurve *curve) {
    return &curve->points[curve->count - 1];
}

// Whether a difference in the logarithm of the inertia is more than chance, at this point.
bool gap_is_significant(double difference, const GapPoint *point);

// The point whose gap is furthest beyond chance.
const GapPoint *gap_find_strongest(const GapCurve *curve);

// The knee: the point at which a significant gap stops rising. NULL if there is none.
const GapPoint *gap_find_knee(const GapCurve *curve);

// Whether the gap rises ever faster at the end of the curve, as it does when there are more
// well-separated clusters than were tried.
bool gap_steepens(const GapCurve *curve);

// The number of clusters beyond which more remove little of the inertia. It is at least 2.
size_t gap_find_elbow(const GapCurve *curve);
