// Reads the number of clusters from the shape of the gap curve. A slope here is the rise in the gap
// over one whole doubling of k. So an answer never depends on the curve beyond twice that answer.
#include "clustering/quality/gap_curve.h"

#include <math.h>

// To be significant, a gap must exceed LEAST_GAP, and a change in its slope must exceed LEAST_TURN,
// by LEAST_ERRORS standard errors.
#define LEAST_GAP 0.05
#define LEAST_TURN 0.02
#define LEAST_ERRORS 4

// At a knee, the slope falls below this fraction of what it was.
#define KNEE_SLOPE 0.4

// Beyond a knee the gap may go on rising slowly, with a slope of up to this fraction of its height.
#define CREEP_SLOPE 0.07

// While k is below the number of well-separated clusters, the gap grows in proportion to k, so its
// slope doubles with each doubling. On images and embeddings it grows with log k, so the slope
// stays level or falls. This ratio of slopes tells the two apart.
#define STEEPER_SLOPE 1.75

// Up to the elbow, each further cluster removes at least this fraction of the inertia at k = 1.
#define ELBOW_SHARE 0.005

// The gap at any k: interpolated between the points, and constant beyond them.
static double gap_at(const GapCurve *curve, double clusters) {
    const GapPoint *above = curve->points;
    while (above < gap_last_point(curve) && (double)above->clusters < clusters)
        above++;
    if (above == curve->points || (double)above->clusters < clusters)
        return above->gap;
    const GapPoint *below = above - 1;
    return below->gap + (above->gap - below->gap) * (clusters - (double)below->clusters) /
                            (double)(above->clusters - below->clusters);
}

static double slope_before(const GapCurve *curve, double clusters) {
    return gap_at(curve, clusters) - gap_at(curve, clusters / 2);
}

static double tilted(const GapPoint *point, double slope) {
    return point->gap - slope * log2((double)point->clusters);
}

bool gap_is_significant(double difference, const GapPoint *point) {
    return difference > LEAST_GAP + LEAST_ERRORS * point->error;
}

const GapPoint *gap_find_strongest(const GapCurve *curve) {
    const GapPoint *best = curve->points;
    for (const GapPoint *point = best; point <= gap_last_point(curve); point++)
        if (point->gap - best->gap > LEAST_ERRORS * (point->error - best->error))
            best = point;
    return best;
}

static bool flattens_after(const GapCurve *curve, const GapPoint *point) {
    const double clusters = (double)point->clusters, slope = slope_before(curve, clusters);
    const double doublings = fmin(1, log2((double)gap_last_point(curve)->clusters / clusters));
    const double rise = gap_at(curve, 2 * clusters) - point->gap, expected = slope * doublings;
    return slope > LEAST_TURN && rise < KNEE_SLOPE * expected &&
           expected - rise > LEAST_TURN + LEAST_ERRORS * point->error;
}

// The curve also flattens after the points on either side of a knee. The knee itself is the highest
// of them once a straight line of moderate slope is subtracted.
static const GapPoint *sharpest_near(const GapCurve *curve, const GapPoint *point) {
    const double slope = KNEE_SLOPE * slope_before(curve, (double)point->clusters);
    const GapPoint *best = point;
    for (const GapPoint *other = curve->points; other <= gap_last_point(curve); other++)
        if (2 * other->clusters >= point->clusters && other->clusters <= 2 * point->clusters &&
            tilted(other, slope) > tilted(best, slope))
            best = other;
    return best;
}

// Clusters within clusters make several knees. The highest is chosen.
const GapPoint *gap_find_knee(const GapCurve *curve) {
    const GapPoint *best = NULL;
    for (const GapPoint *point = curve->points + 1; point < gap_last_point(curve); point++) {
        if (!flattens_after(curve, point))
            continue;
        const GapPoint *knee = sharpest_near(curve, point);
        if (gap_is_significant(knee->gap, knee) &&
            (!best ||
             tilted(knee, CREEP_SLOPE * best->gap) > tilted(best, CREEP_SLOPE * best->gap)))
            best = knee;
    }
    return best;
}

bool gap_steepens(const GapCurve *curve) {
    const GapPoint *last = gap_last_point(curve);
    const double slope = slope_before(curve, (double)last->clusters);
    return gap_is_significant(slope, last) &&
           slope > STEEPER_SLOPE * slope_before(curve, (double)last->clusters / 2);
}

size_t gap_find_elbow(const GapCurve *curve) {
    const double price = ELBOW_SHARE * curve->points[0].inertia;
    const GapPoint *best = curve->points + 1;
    for (const GapPoint *point = best; point <= gap_last_point(curve); point++)
        if (best->inertia - point->inertia > price * (double)(point->clusters - best->clusters))
            best = point;
    return best->clusters;
}
