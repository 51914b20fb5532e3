#include "harness/tune/climb.h"

#include "harness/tune/bound.h"
#include "harness/tune/explore.h"

#include <math.h>

typedef struct {
    const Bench *bench;
    Ladder *ladder;
    Look look;
    size_t lowest_run;    // the lowest rung that the index has accepted
    size_t lowest_enough; // in this look
    Reading enough;       // of that rung
    Error last_miss;
} Climb;

void ladder_dismiss(Ladder *ladder, const char *format, ...) {
    Text reason = {0};
    va_list arguments;
    va_start(arguments, format);
    text_add_list(&reason, format, arguments);
    va_end(arguments);
    free(ladder->dismissal);
    ladder->dismissal = text_take(&reason);
    ladder->cost_ms = INFINITY;
}

void ladder_set_time(const Goal *goal, double ms_a_query, Ladder *ladder) {
    ladder->ms_a_query = ms_a_query;
    ladder->cost_ms = goal_cost_ms(goal, ladder->build->build_ms, ms_a_query);
}

static void check_build(const Goal *goal, const Reading *reading, Ladder *ladder) {
    const bool too_large = goal->max_size_mb > 0 && reading->size_mb > goal->max_size_mb;
    const bool too_slow = goal->max_build_s > 0 && reading->build_ms > goal->max_build_s * 1e3;
    if (too_large)
        ladder_dismiss(ladder, "its size on all points, %.4g MB, is over --max-size",
                       reading->size_mb);
    else if (too_slow)
        ladder_dismiss(ladder, "its build on all points, %.3g s, is over --max-build",
                       reading->build_ms / 1e3);
    else if (goal->max_size_mb > 0 && isnan(reading->size_mb))
        ladder_dismiss(ladder, "it does not tell its size, which --max-size needs");
    ladder->build->too_costly |= too_large || too_slow;
}

void ladder_check_limits(const Goal *goal, const Reading *reading, Ladder *ladder) {
    if (goal->max_p99_ms > 0 && reading->p99_ms > goal->max_p99_ms)
        ladder_dismiss(ladder, "its p99 latency, %.3g ms, is over --max-p99", reading->p99_ms);
    check_build(goal, reading, ladder);
}

// Where the queries are too few to confirm anything, no miss at all is the best to be had.
static bool promises(const Bench *bench, const Ladder *ladder, const Reading *reading) {
    return reading->recall == 1 ||
           bench_bound(bench, ladder, reading->hits, confirmation_risk(0)) >= bench->goal->recall;
}

// Few queries may be slower each than many, but are never slower all together. Higher rungs are
// slower still. The cost stays, as a floor, to show how this build compares.
static void check_pace(const Bench *bench, const Reading *reading, Ladder *ladder) {
    const double least_ms = reading->whole_ms / (double)bench->parts[LOOK_TRIAL].padded;
    if (!bench->leader ||
        goal_cost_ms(bench->goal, 0, least_ms) <= HOPELESS_RATIO * bench->leader->cost_ms)
        return;
    ladder_dismiss(ladder, "too slow already at recall %.4f", reading->recall);
    ladder_set_time(bench->goal, least_ms, ladder);
}

static RungVerdict judge(void *context, size_t rung) {
    Climb *climb = context;
    const Bench *bench = climb->bench;
    Ladder *ladder = climb->ladder;
    Reading reading;
    Error error;
    const Status status = bench_spare_ms(bench) > 0
                              ? bench_look(bench, ladder, rung, climb->look, &reading, &error)
                              : FAIL(&error, STATUS_FAILED, "the budget ran out");
    // An external index may refuse either end of its range; the answer lies the other way.
    if (status == STATUS_UNSUPPORTED && rung > climb->lowest_run)
        return RUNG_ENOUGH;
    if (status == STATUS_UNSUPPORTED) {
        climb->last_miss = error;
        return RUNG_SHORT;
    }
    if (status != STATUS_OK) {
        ladder_dismiss(ladder, "%s", error.message);
        return RUNG_GIVE_UP;
    }
    climb->lowest_run = min_size(climb->lowest_run, rung);
    ladder->build->build_ms = reading.build_ms;
    ladder->ms_a_query = reading.ms_a_query;
    const bool enough = promises(bench, ladder, &reading);
    if (enough) {
        climb->enough = reading;
        climb->lowest_enough = rung;
    } else {
        error_set(&climb->last_miss, "its best recall, %.4f, is too low to confirm",
                  reading.recall);
    }

    // Without a leader, even a build past a limit is climbed: it may be the best there is to show.
    if (bench->leader)
        check_build(bench->goal, &reading, ladder);
    if (!ladder->dismissal && !enough)
        check_pace(bench, &reading, ladder);
    return ladder->dismissal ? RUNG_GIVE_UP : enough ? RUNG_ENOUGH : RUNG_SHORT;
}

void ladder_climb(const Bench *bench, Ladder *ladder) {
    Climb climb = {.bench = bench, .ladder = ladder, .lowest_run = SIZE_MAX};
    size_t rung = 0;
    for (climb.look = LOOK_GLANCE; climb.look <= LOOK_TRIAL; climb.look++) {
        climb.lowest_enough = SIZE_MAX;
        if (!explore_ladder(ladder->count, judge, &climb, &rung))
            return;
    }
    if (rung != climb.lowest_enough) {
        ladder_dismiss(ladder, "%s", climb.last_miss.message);
        return;
    }
    ladder->chosen = rung;
    ladder_set_time(bench->goal, climb.enough.ms_a_query, ladder);
    ladder_check_limits(bench->goal, &climb.enough, ladder);
}
