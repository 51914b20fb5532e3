#include "harness/tune/explore.h"

#include <limits.h>

// A stride covers at most this share of a sweep.
enum { LEAST_STRIDES = 8 };

// The time of a build that was never made may be this many times less than its forecast.
#define FORECAST_ERROR 2.0

// Shares of the spare time: the most that a quick build takes, what its first measurements are
// allowed, and the most that is kept for all the families that wait.
#define QUICK_SHARE 0.15
#define MEASURING_SHARE 0.03
#define MOST_WAITING_SHARE 0.3

const Sweep *explore_best_sweep(const Family *family) {
    const Sweep *best = NULL;
    for (size_t b = 0; b < family->count; b++)
        for (size_t i = 0; i < family->builds[b]->count; i++)
            if (family->builds[b]->sweeps[i].cost_ms < (best ? best->cost_ms : INFINITY))
                best = &family->builds[b]->sweeps[i];
    return best;
}

static bool is_past_a_costly_build(const Family *family, const Build *build) {
    for (size_t i = 0; i < family->count && !family->external; i++) {
        bool past = family->builds[i]->too_costly;
        for (size_t d = 0; past && d < family->dimensions; d++)
            past = build->place[d] >= family->builds[i]->place[d];
        if (past)
            return true;
    }
    return false;
}

// The steps on the family's lattice from one build to another, or to the middle if that is NULL.
static int steps_between(const Family *family, const Build *build, const Build *other) {
    int steps = 0;
    for (size_t d = 0; d < family->dimensions; d++)
        steps += abs(build->place[d] - (other ? other->place[d] : 0));
    return steps;
}

static bool is_open(const Family *family, const Build *build, double spare_ms) {
    return !build->tried && !build->left_out && !is_past_a_costly_build(family, build) &&
           (build->measured_before || build->likely_ms <= build->budget_share * spare_ms);
}

// Of the builds that may still be tried, the nearest to `from` within `reach` steps. Of equally
// near ones it is the lowest, which is the quickest to build.
static Build *nearest_open(const Family *family, const Build *from, int reach, double spare_ms) {
    Build *nearest = NULL;
    int lowest = INT_MAX;
    for (size_t i = 0; i < family->count; i++) {
        Build *build = family->builds[i];
        const int steps = steps_between(family, build, from);
        int height = 0;
        for (size_t d = 0; d < family->dimensions; d++)
            height += build->place[d];
        if (steps > reach || (steps == reach && height >= lowest) ||
            !is_open(family, build, spare_ms))
            continue;
        nearest = build;
        reach = steps;
        lowest = height;
    }
    return nearest;
}

Build *explore_middle_build(const Family *family) {
    Build *middle = family->builds[0];
    for (size_t i = 1; i < family->count; i++)
        if (steps_between(family, family->builds[i], NULL) < steps_between(family, middle, NULL))
            middle = family->builds[i];
    return middle;
}

// A build that broke a limit says nothing of a smaller one, so its family may count as untried.
static bool is_untried(const Family *family, bool or_after_costly_builds) {
    for (size_t i = 0; i < family->count; i++)
        if (family->builds[i]->tried && !(or_after_costly_builds && family->builds[i]->too_costly))
            return false;
    return true;
}

static Build *likeliest_untried(const Candidates *candidates, bool or_after_costly_builds,
                                double spare_ms) {
    Build *next = NULL;
    double next_cost = INFINITY;
    for (size_t i = 0; i < candidates->family_count; i++) {
        const Family *family = &candidates->families[i];
        Build *build = is_untried(family, or_after_costly_builds)
                           ? nearest_open(family, NULL, INT_MAX, spare_ms)
                           : NULL;
        if (build && (!next || family->likely_cost < next_cost)) {
            next = build;
            next_cost = family->likely_cost;
        }
    }
    return next;
}

Build *explore_first_build(const Candidates *candidates, double spare_ms) {
    Build *build = likeliest_untried(candidates, false, spare_ms);
    if (!build)
        build = likeliest_untried(candidates, true, spare_ms);
    return build ? build : likeliest_untried(candidates, false, FORECAST_ERROR * spare_ms);
}

double explore_waiting_ms(const Candidates *candidates, double spare_ms) {
    double waiting_ms = 0;
    for (size_t i = 0; i < candidates->family_count && isfinite(spare_ms); i++) {
        const Family *family = &candidates->families[i];
        const Build *build = nearest_open(family, NULL, INT_MAX, QUICK_SHARE * spare_ms);
        if (build && is_untried(family, false) && !build->measured_before)
            waiting_ms += build->likely_ms / build->budget_share + MEASURING_SHARE * spare_ms;
    }
    return fmin(waiting_ms, MOST_WAITING_SHARE * spare_ms);
}

Build *explore_next_build(const Candidates *candidates, const Goal *goal, double leading_cost_ms,
                          double spare_ms) {
    Build *next = NULL;
    double next_cost_ms = INFINITY;
    for (size_t i = 0; i < candidates->family_count; i++) {
        const Family *family = &candidates->families[i];
        const Sweep *best = explore_best_sweep(family);
        if (best && goal_cost_ms(goal, 0, best->ms_per_query) > HOPELESS_RATIO * leading_cost_ms)
            continue;
        Build *build =
            nearest_open(family, best ? best->build : NULL, best ? 1 : INT_MAX, spare_ms);
        const double cost_ms = best ? best->cost_ms : INFINITY;
        if (build && (!next || cost_ms < next_cost_ms)) {
            next = build;
            next_cost_ms = cost_ms;
        }
    }
    return next;
}

bool explore_sweep(size_t count, JudgeLevel *judge, void *context, size_t *level) {
    size_t low = 0, high = count; // levels below `low` are short, and from `high` on enough
    for (size_t at = min_size(*level, count - 1), stride = 1; low < high;
         stride = min_size(2 * stride, divide_up(count, LEAST_STRIDES))) {
        const LevelVerdict verdict = judge(context, at);
        if (verdict == LEVEL_GIVE_UP)
            return false;
        if (verdict == LEVEL_ENOUGH)
            high = at;
        else
            low = at + 1;
        if (high == count)
            at = min_size(at + stride, count - 1);
        else
            at = low == 0 ? at - min_size(at, stride) : (low + high) / 2;
    }
    *level = high;
    return true;
}
