// Detects drift by comparing the mean error of added items with a limit: the mean error expected
// from the fit, raised by the threshold. There is drift if the mean of enough items exceeds the
// limit by three standard errors, or if a few items lie very far beyond it. Both tests are applied
// to all additions since the fit, and to the latest addition alone.
#include "clustering/model/drift.h"

#include <math.h>

enum { LEAST_TESTED = 20, LEAST_FAR = 3 };

#define STANDARD_ERRORS 3.0

// A few far items count as drift once their total error above the limit is this fraction of the
// fit's inertia.
#define FAR_SHARE 0.04

// However far away they lie, one or two items raise a mean by fewer than this many standard errors.
// So single outliers are never drift.
#define FAR_STANDARD_ERRORS 1.5

// A fitted item's error is corrected for its pull on its own centroid, but the item also influenced
// where the clusters lie. So the limit is raised by a further fraction: this number divided by the
// mean size of a cluster.
#define OVERFIT 5.0

void moments_add(Moments *moments, double value) {
    const double step = value - moments->mean;
    moments->mean += step / (double)++moments->count;
    moments->squared_deviations += step * (value - moments->mean);
}

static double variance(const Moments *moments) {
    return moments->squared_deviations / (double)moments->count;
}

// Whether the mean error is significantly above the limit. Errors are skewed, so a small sample
// usually understates their variance. The fit's variance is therefore used if it is larger.
static bool exceeds(const Moments *fresh, const Moments *fitted, double limit) {
    if (fresh->count < LEAST_TESTED)
        return false;
    const double uncertainty = fmax(variance(fresh), variance(fitted)) / (double)fresh->count +
                               variance(fitted) / (double)fitted->count;
    return fresh->mean - limit > STANDARD_ERRORS * sqrt(uncertainty);
}

// Whether some items, too few for the test of their mean, are so far away that a refit with a
// centroid among them would be worthwhile.
static bool has_far_items(const Moments *fresh, const Moments *fitted, double limit) {
    const double count = (double)fresh->count, excess = fresh->mean - limit;
    return fresh->count >= LEAST_FAR &&
           count * excess > FAR_SHARE * (double)fitted->count * fitted->mean &&
           excess > FAR_STANDARD_ERRORS * sqrt(variance(fresh) / count) &&
           excess > STANDARD_ERRORS * sqrt(variance(fitted));
}

bool drift_found(const Drift *drift, uint64_t clusters, double threshold) {
    const Moments *fitted = &drift->fitted;
    const double overfit = OVERFIT * (double)clusters / (double)fitted->count;
    const double limit = fitted->mean * (1 + threshold + overfit);
    return exceeds(&drift->added, fitted, limit) || exceeds(&drift->latest, fitted, limit) ||
           has_far_items(&drift->added, fitted, limit) ||
           has_far_items(&drift->latest, fitted, limit);
}
