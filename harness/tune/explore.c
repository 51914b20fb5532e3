#include "harness/tune/explore.h"

#include <limits.h>
#include <math.h>

// A stride covers at most this share of a ladder.
enum { LEAST_STRIDES = 8 };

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
    for (size_t i = 0; i < family->count; i++) {
        bool past = family->builds[i]->too_costly;
        for (size_t d = 0; past && d < family->dimensions; d++)
            past = build->place[d] >= family->builds[i]->place[d];
        if (past)
            return true;
    }
    return false;
}

// The untried build nearest to `from`, or with NULL to the middle, within `reach` steps. Of equally
// near ones it is the lowest, which is the quickest to build.
static Build *nearest_untried(const Family *family, const Build *from, int reach) {
    Build *nearest = NULL;
    int lowest = INT_MAX;
    for (size_t i = 0; i < family->count; i++) {
        Build *build = family->builds[i];
        int steps = 0, height = 0;
        for (size_t d = 0; d < family->dimensions; d++) {
            steps += abs(build->place[d] - (from ? from->place[d] : 0));
            height += build->place[d];
        }
        if (build->tried || build->left_out || steps > reach ||
            (steps == reach && height >= lowest) || is_past_a_costly_build(family, build))
            continue;
        nearest = build;
        reach = steps;
        lowest = height;
    }
    return nearest;
}

static bool is_untouched(const Family *family) {
    for (size_t i = 0; i < family->count; i++)
        if (family->builds[i]->tried || family->builds[i]->left_out)
            return false;
    return true;
}

Build *explore_next_build(const Field *field, const Goal *goal, double leading_cost_ms) {
    Build *next = NULL;
    double next_cost_ms = INFINITY;
    for (size_t i = 0; i < field->family_count; i++) {
        const Family *family = &field->families[i];
        if (is_untouched(family))
            return nearest_untried(family, NULL, INT_MAX);
        const Ladder *best = best_ladder(family);
        if (best && goal_cost_ms(goal, 0, best->ms_a_query) > HOPELESS_RATIO * leading_cost_ms)
            continue;
        Build *build = nearest_untried(family, best ? best->build : NULL, best ? 1 : INT_MAX);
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
