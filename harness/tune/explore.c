#include "harness/tune/explore.h"

#include <limits.h>
#include <math.h>

// A stride covers at most this share of a ladder.
enum { LEAST_STRIDES = 8 };

// The time of a build that was never made may be this many times less than its forecast.
#define FORECAST_ERROR 2.0

// Shares of the spare time: the most for a build that counts as quick, the first looks at it, and
// the most for all families that wait.
#define QUICK_SHARE 0.15
#define LOOKS_SHARE 0.03
#define MOST_WAITING_SHARE 0.3

// NULL if no build of the family has a cost yet.
static const Ladder *best_ladder(const Family *family) {
    const Ladder *best = NULL;
    for (size_t b = 0; b < family->count; b++)
        for (size_t i = 0; i < family->builds[b]->count; i++)
            if (family->builds[b]->ladders[i].cost_ms < (best ? best->cost_ms : INFINITY))
                best = &family->builds[b]->ladders[i];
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

static bool is_open(const Family *family, const Build *build, double spare_ms) {
    return !build->tried && !build->left_out && !is_past_a_costly_build(family, build) &&
           (build->measured_before || build->likely_ms <= build->budget_share * spare_ms);
}

// The open build nearest to `from`, or with NULL to the middle, within `reach` steps. Of equally
// near ones it is the lowest, which is the quickest to build.
static Build *nearest_open(const Family *family, const Build *from, int reach, double spare_ms) {
    Build *nearest = NULL;
    int lowest = INT_MAX;
    for (size_t i = 0; i < family->count; i++) {
        Build *build = family->builds[i];
        int steps = 0, height = 0;
        for (size_t d = 0; d < family->dimensions; d++) {
            steps += abs(build->place[d] - (from ? from->place[d] : 0));
            height += build->place[d];
        }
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
    Build *middle = NULL;
    for (size_t i = 0, least = SIZE_MAX; i < family->count; i++) {
        size_t steps = 0;
        for (size_t d = 0; d < family->dimensions; d++)
            steps += (size_t)abs(family->builds[i]->place[d]);
        middle = steps < least ? family->builds[i] : middle;
        least = min_size(least, steps);
    }
    return middle;
}

// A build that broke a limit says nothing of a smaller one, so its family is still to be ranked.
static bool awaits_rank(const Family *family, bool or_after_costly_builds) {
    for (size_t i = 0; i < family->count; i++)
        if (family->builds[i]->tried && !(or_after_costly_builds && family->builds[i]->too_costly))
            return false;
    return true;
}

static Build *likeliest_unranked(const Field *field, bool or_after_costly_builds, double spare_ms) {
    Build *next = NULL;
    double next_cost = INFINITY;
    for (size_t i = 0; i < field->family_count; i++) {
        const Family *family = &field->families[i];
        Build *build = awaits_rank(family, or_after_costly_builds)
                           ? nearest_open(family, NULL, INT_MAX, spare_ms)
                           : NULL;
        if (build && (!next || family->likely_cost < next_cost)) {
            next = build;
            next_cost = family->likely_cost;
        }
    }
    return next;
}

Build *explore_first_build(const Field *field, double spare_ms) {
    Build *build = likeliest_unranked(field, false, spare_ms);
    if (!build)
        build = likeliest_unranked(field, true, spare_ms);
    return build ? build : likeliest_unranked(field, false, FORECAST_ERROR * spare_ms);
}

double explore_waiting_ms(const Field *field, double spare_ms) {
    double waiting_ms = 0;
    for (size_t i = 0; i < field->family_count && isfinite(spare_ms); i++) {
        const Family *family = &field->families[i];
        const Build *build = nearest_open(family, NULL, INT_MAX, QUICK_SHARE * spare_ms);
        if (build && awaits_rank(family, false) && !build->measured_before)
            waiting_ms += build->likely_ms / build->budget_share + LOOKS_SHARE * spare_ms;
    }
    return fmin(waiting_ms, MOST_WAITING_SHARE * spare_ms);
}

Build *explore_next_build(const Field *field, const Goal *goal, double leading_cost_ms,
                          double spare_ms) {
    Build *next = NULL;
    double next_cost_ms = INFINITY;
    for (size_t i = 0; i < field->family_count; i++) {
        const Family *family = &field->families[i];
        const Ladder *best = best_ladder(family);
        if (best && goal_cost_ms(goal, 0, best->ms_a_query) > HOPELESS_RATIO * leading_cost_ms)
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

bool explore_ladder(size_t count, JudgeRung *judge, void *context, size_t *rung) {
    size_t low = 0, high = count; // rungs below `low` are short, and from `high` on enough
    for (size_t at = min_size(*rung, count - 1), stride = 1; low < high;
         stride = min_size(2 * stride, divide_up(count, LEAST_STRIDES))) {
        const RungVerdict verdict = judge(context, at);
        if (verdict == RUNG_GIVE_UP)
            return false;
        if (verdict == RUNG_ENOUGH)
            high = at;
        else
            low = at + 1;
        if (high == count)
            at = min_size(at + stride, count - 1);
        else
            at = low == 0 ? at - min_size(at, stride) : (low + high) / 2;
    }
    *rung = high;
    return true;
}
