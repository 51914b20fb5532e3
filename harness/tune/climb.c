#include "harness/tune/climb.h"

#include "harness/tune/bound.h"
#include "harness/tune/budget.h"
#include "harness/tune/explore.h"

#include <math.h>

// One hiccup can double a shorter time than this, so a ladder is not dropped on just one such.
enum { STEADY_MS = 50, MOST_REPEATS = 2 };

// Exact search takes a time in proportion to its queries, so it gets no longer trial than this.
enum { LONGEST_EXACT_TRIAL_MS = 2000 };

// A ladder stays in the search while the budget holds this many times its confirmation.
#define CONFIRMATION_MARGIN 1.5

typedef struct {
    const Bench *bench;
    Ladder *ladder;
    Look look;
    size_t rung;          // where the next look starts
    size_t lowest_run;    // the lowest rung that the index has accepted
    size_t lowest_enough; // in this look
    Reading enough;       // of that rung
    Reading chosen, latest;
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

void ladder_check_limits(const Bench *bench, const cJSON *row, LimitKinds kinds, Ladder *ladder) {
    const Step *step = ladder->rungs[ladder->chosen].step;
    Error why;
    if (limits_kept(bench, step, row, kinds, &why))
        return;
    ladder_dismiss(ladder, "%s", why.message);
    ladder->build->too_costly |= !limits_kept(bench, step, row, LIMITS_BUILD, &why);
}

// In batches, a glance gives the time of a query as well as a trial does, if it lasts long enough.
Look ladder_timing_look(const Bench *bench, const Ladder *ladder) {
    const double glance_ms = ladder->ms_a_query * (double)bench->looks.parts[LOOK_GLANCE].padded;
    const bool glance_will_do = bench->looks.batch > 0 && glance_ms >= STEADY_MS;
    return ladder->look == LOOK_TRIAL && glance_will_do ? LOOK_GLANCE : ladder->look;
}

Status ladder_time(const Bench *bench, Ladder *ladder, Reading *reading, Error *error) {
    const Look look = ladder_timing_look(bench, ladder);
    TRY(bench_look(bench, ladder, ladder->chosen, look, reading, error));
    if (look < LOOK_TRIAL)
        bench_keep(bench, reading);
    return STATUS_OK;
}

// A probe is too small to promise anything, and only passes over the rungs that surely fall short.
// Where the queries are too few to confirm anything, no miss at all is the best to be had.
static bool is_enough(Climb *climb, const Reading *reading) {
    const Bench *bench = climb->bench;
    const cJSON *measurement = reading->measurement;
    const double hope = climb->look == LOOK_PROBE
                            ? row_metric(measurement, "recall_high")
                            : bench_bound(bench, climb->ladder, measurement, confirmation_risk(0));
    if (reading->recall < 1 && hope < bench->goal->recall) {
        error_set(&climb->last_miss, "its best recall, %.4f, is too low to confirm",
                  reading->recall);
        return false;
    }
    return climb->look == LOOK_PROBE ||
           limits_kept(bench, reading->rung->step, measurement, LIMITS_QUALITY, &climb->last_miss);
}

static double least_ms(const Climb *climb, const Reading *reading) {
    return looks_least_ms(&climb->bench->looks, climb->look, reading->ms_a_query);
}

static bool is_outpaced(const Climb *climb, const Reading *reading) {
    const Ladder *leader = climb->bench->leader;
    return leader && leader != climb->ladder &&
           goal_cost_ms(climb->bench->goal, 0, least_ms(climb, reading)) >
               HOPELESS_RATIO * leader->cost_ms;
}

// For a rung that no lower one can replace. The cost stays, to show how this build compares.
static void check_pace(const Climb *climb, const Reading *reading) {
    if (!is_outpaced(climb, reading))
        return;
    ladder_dismiss(climb->ladder, "too slow already at recall %.4f, on %.0f queries",
                   reading->recall, row_metric(reading->measurement, "scored_queries"));
    ladder_set_time(climb->bench->goal, least_ms(climb, reading), climb->ladder);
}

// Likewise.
static void check_time_to_confirm(const Climb *climb, const Reading *reading) {
    const double needed_ms = budget_confirmation_ms(climb->bench, climb->ladder,
                                                    least_ms(climb, reading), CONFIRMATION_MARGIN);
    if (climb->ladder->dismissal || needed_ms <= fmax(0, budget_left_ms(climb->bench)))
        return;
    ladder_dismiss(climb->ladder,
                   "at %.0f queries/s, confirming it needs %.1f s, more than the budget left",
                   1e3 / reading->ms_a_query, needed_ms / 1e3);
    climb->ladder->build->no_time_to_confirm = true;
}

static Status take_reading(const Climb *climb, size_t rung, Reading *reading, Error *error) {
    for (size_t repeats = 0;; repeats++) {
        TRY(bench_look(climb->bench, climb->ladder, rung, climb->look, reading, error));
        if (repeats == MOST_REPEATS || reading->look_ms >= STEADY_MS ||
            !is_outpaced(climb, reading))
            return STATUS_OK;
    }
}

static RungVerdict judge(void *context, size_t rung) {
    Climb *climb = context;
    const Bench *bench = climb->bench;
    Ladder *ladder = climb->ladder;
    if (budget_spare_ms(bench) <= 0)
        return RUNG_GIVE_UP;
    Reading reading;
    Error error;
    const Status status = take_reading(climb, rung, &reading, &error);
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
    climb->latest = reading;
    const bool enough = is_enough(climb, &reading);
    if (enough) {
        climb->enough = reading;
        climb->lowest_enough = rung;
    }

    // With time to spare, a build past a limit is climbed: it may be the best there is to show.
    if (bench->leader || bench->goal->budget_s > 0)
        ladder_check_limits(bench, reading.measurement, LIMITS_BUILD, ladder);
    if (!enough && !ladder->dismissal) {
        check_pace(climb, &reading);
        check_time_to_confirm(climb, &reading);
    }
    return ladder->dismissal ? RUNG_GIVE_UP : enough ? RUNG_ENOUGH : RUNG_SHORT;
}

static bool deserves(const Bench *bench, const Ladder *ladder, Look look) {
    const double ms = budget_look_ms(bench, ladder, look);
    if (look == LOOK_GLANCE && !ladder->exact) // a probe says too little of the recall
        return true;
    return look <= LOOK_TRIAL && budget_affords(bench, ms) &&
           !(ladder->exact && look == LOOK_TRIAL && ms > LONGEST_EXACT_TRIAL_MS);
}

// Finds the rung by one look. Returns whether the ladder is worth the next look.
static bool climb_once(Climb *climb) {
    Ladder *ladder = climb->ladder;
    climb->lowest_enough = SIZE_MAX;
    if (!explore_ladder(ladder->count, judge, climb, &climb->rung))
        return false;
    if (climb->rung != climb->lowest_enough) {
        ladder->ms_a_query = climb->latest.ms_a_query;
        if (deserves(climb->bench, ladder, climb->look + 1))
            return true;
        ladder_dismiss(ladder, "%s", climb->last_miss.message);
        return false;
    }
    climb->chosen = climb->latest = climb->enough;
    ladder->chosen = climb->rung;
    ladder->look = climb->look;
    ladder_set_time(climb->bench->goal, climb->enough.ms_a_query, ladder);
    if (climb->look == LOOK_PROBE && !ladder->exact)
        check_pace(climb, &climb->enough);
    check_time_to_confirm(climb, &climb->enough);
    return !ladder->dismissal && !is_outpaced(climb, &climb->enough) &&
           deserves(climb->bench, ladder, climb->look + 1);
}

static void climb_from(const Bench *bench, Look look, Ladder *ladder) {
    Climb climb = {bench, ladder, look, .rung = ladder->chosen, .lowest_run = SIZE_MAX};
    while (climb_once(&climb))
        climb.look++;
    const bool ranked = isfinite(ladder->cost_ms) && (ladder->exact || ladder->look > LOOK_PROBE);
    if (!ladder->dismissal && !ranked) {
        ladder_dismiss(ladder, "the budget ran out");
        ladder->build->out_of_time = true;
    }
    // Whatever was measured leaves a row, on however few queries.
    const Reading *last_word = ladder->dismissal ? &climb.latest : &climb.chosen;
    if (last_word->measurement && !row_is_finished(last_word->rung->row))
        bench_keep(bench, last_word);
    if (!ladder->dismissal)
        ladder_check_limits(bench, ladder_row(ladder),
                            ladder->exact ? LIMITS_ALL : LIMITS_BUILD | LIMITS_OTHER, ladder);
}

// An external parameter, such as a threshold, may buy recall by getting smaller.
static void orient(const Bench *bench, Ladder *ladder) {
    Climb climb = {bench, ladder, .look = LOOK_GLANCE};
    Reading first, last;
    if (bench_look(bench, ladder, 0, LOOK_GLANCE, &first, &(Error){0}) != STATUS_OK ||
        !is_enough(&climb, &first) ||
        !budget_affords(bench, first.look_ms * (double)ladder->count) ||
        bench_look(bench, ladder, ladder->count - 1, LOOK_GLANCE, &last, &(Error){0}) != STATUS_OK)
        return;
    if (last.recall < first.recall ||
        (last.recall == first.recall && HOPELESS_RATIO * last.look_ms < first.look_ms))
        ladder_reverse(ladder);
}

void ladder_climb(const Bench *bench, Ladder *ladder) {
    if (ladder->build->family->external && ladder->count > 1)
        orient(bench, ladder);
    ladder->cost_ms = INFINITY;
    climb_from(bench, bench->looks.first, ladder);
}

void ladder_refine(const Bench *bench, Ladder *ladder) {
    if (deserves(bench, ladder, ladder->look + 1))
        climb_from(bench, ladder->look + 1, ladder);
}
