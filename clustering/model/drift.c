#include "clustering/model/drift.h"

#include <math.h>

enum { LEAST_JUDGED = 20, LEAST_FAR = 3 };

#define STANDARD_ERRORS 3.0

// A few far items count once their errors pass the limit by this share of the fitted inertia.
#define FAR_SHARE 0.04

// However far they lie, one or two items lift a mean by fewer of its own standard errors than this.
#define FAR_STANDARD_ERRORS 1.5

// Leaving an item out of its centroid does not undo its say in where the clusters lie. What
// remains of that advantage stays below this, over the items that a cluster has on average.
#define OVERFIT 5.0

void moments_add(Moments *moments, double value) {
    const double step = value - moments->mean;
    moments->mean += step / (double)++moments->count;
    moments->squared_deviations += step * (value - moments->mean);
}

static double variance(const Moments *moments) {
    return moments->squared_deviations / (double)moments->count;
}

// Errors are skewed, so a few of them mostly understate their own spread: the fit's is the floor.
static bool exceeds(const Moments *fresh, const Moments *fitted, double limit) {
    if (fresh->count < LEAST_JUDGED)
        return false;
    const double uncertainty = fmax(variance(fresh), variance(fitted)) / (double)fresh->count +
                               variance(fitted) / (double)fitted->count;
    return fresh->mean - limit > STANDARD_ERRORS * sqrt(uncertainty);
}

// Too few to be sure of their mean, but so far out that a centroid among them would repay a refit.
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
