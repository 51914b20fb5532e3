#include "harness/tune/search.h"

#include "harness/runner/measure.h"
#include "harness/runner/row.h"
#include "harness/suites/ann/curves.h"
#include "harness/support/console.h"

#include "harness/tune/climb.h"
#include "harness/tune/explore.h"

#include <math.h>

// A duel ends once the costs' ratio is further from 1 than this, shrunk by the square root of the
// samples: about three standard errors on a shared machine.
#define DECISIVE_LOG_RATIO 0.35

enum { LEAST_SHORT_ROUNDS = 3, MOST_LONG_ROUNDS = 5, MOST_ROUNDS = 25, SHORT_DUEL_MS = 1000 };
enum { TRACED_EACH_WAY = 2, TRACE_STRIDES = 8, MOST_TRACED_SLOWDOWN = 2 };

static bool time_once(const Bench *bench, Ladder *ladder, Reading *reading) {
    Error error;
    if (bench_look(bench, ladder, ladder->chosen, LOOK_TRIAL, reading, &error) == STATUS_OK)
        return true;
    ladder_dismiss(ladder, "%s", error.message);
    return false;
}

// One hiccup can double a short time, so short duels take a few rounds whatever the gap.
static bool is_decided(const Ladder *leader, const Ladder *challenger, size_t rounds,
                       double spent_ms) {
    const double gap = fabs(log(challenger->cost_ms / leader->cost_ms));
    const bool is_short = spent_ms < SHORT_DUEL_MS;
    if (is_short && rounds < LEAST_SHORT_ROUNDS)
        return gap > 2 * log(HOPELESS_RATIO);
    return gap > DECISIVE_LOG_RATIO / sqrt((double)rounds) ||
           rounds >= (is_short ? MOST_ROUNDS : MOST_LONG_ROUNDS);
}

// A machine's pace drifts, so the two are timed in turns, and the challenger by their ratio.
static void duel(const Bench *bench, Ladder *leader, Ladder *challenger) {
    double ratios[MOST_ROUNDS], spent_ms = 0;
    for (size_t rounds = 0; !is_decided(leader, challenger, rounds, spent_ms);) {
        Reading led, challenged;
        if (!leader->build->worker.running || bench_spare_ms(bench) <= 0 ||
            !time_once(bench, leader, &led) || !time_once(bench, challenger, &challenged))
            return;
        spent_ms += led.whole_ms + challenged.whole_ms;
        ratios[rounds++] = challenged.ms_a_query / led.ms_a_query;
        ladder_set_time(bench->goal, leader->ms_a_query * samples_median(ratios, rounds),
                        challenger);
    }
}

static void challenge(Bench *bench, Ladder *challenger) {
    Ladder *leader = bench->leader;
    if (leader)
        duel(bench, leader, challenger);
    if (challenger->dismissal || (leader && leader->cost_ms <= challenger->cost_ms))
        return;
    bench->leader = challenger;
    if (leader && leader->build != challenger->build)
        worker_finish(&leader->build->worker);
}

static double longest_useful_build_ms(const Bench *bench) {
    const Goal *goal = bench->goal;
    return fmin(goal->max_build_s > 0 ? goal->max_build_s * 1e3 : INFINITY,
                goal->total_queries > 0 && bench->leader ? bench->leader->cost_ms : INFINITY);
}

static void report_build(const Bench *bench, const Build *build) {
    const Ladder *best = build->ladders;
    for (const Ladder *ladder = best; ladder < build->ladders + build->count; ladder++)
        if (!ladder->dismissal && (best->dismissal || ladder->cost_ms < best->cost_ms))
            best = ladder;
    char *label = row_label(bench->plan, best->rungs[best->chosen].step,
                            best->dismissal ? LABEL_BUILD : LABEL_WHOLE);
    if (best->dismissal)
        progress_step("%s: %s", label, best->dismissal);
    else
        progress_step("%s: recall %.4f at %.0f queries/s%s", label,
                      row_metric(ladder_row(best), "recall"), row_metric(ladder_row(best), "qps"),
                      best == bench->leader ? ", the best so far" : "");
    free(label);
}

static void try_build(Bench *bench, Build *build) {
    char *label = row_label(bench->plan, build_step(build), LABEL_BUILD);
    progress_doing(label);
    free(label);
    build->tried = true;
    Error error;
    Status built = STATUS_OK;
    for (Ladder *ladder = build->ladders; ladder < build->ladders + build->count; ladder++) {
        if (built == STATUS_OK) // again, if the last ladder lost the worker
            built = bench_build(bench, build, longest_useful_build_ms(bench), &error);
        if (built == STATUS_OK)
            ladder_climb(bench, ladder);
        else
            ladder_dismiss(ladder, "%s", error.message);
        if (!ladder->dismissal)
            challenge(bench, ladder);
    }
    if (!bench->leader || bench->leader->build != build)
        worker_finish(&build->worker);
    report_build(bench, build);
}

// A few rungs on each side, to show in the plot what more or less recall would cost.
static void trace_leader(const Bench *bench) {
    Ladder *leader = bench->leader;
    const ptrdiff_t stride =
        (ptrdiff_t)divide_up(leader->count, (size_t)TRACE_STRIDES * TRACED_EACH_WAY);
    Reading reading = {0};
    for (ptrdiff_t step = -TRACED_EACH_WAY; step <= TRACED_EACH_WAY; step++) {
        const size_t rung = leader->chosen + (size_t)(step * stride);
        if (rung >= leader->count || leader->rungs[rung].row)
            continue;
        if (!leader->build->worker.running || bench_spare_ms(bench) <= 0 ||
            bench_look(bench, leader, rung, LOOK_TRIAL, &reading, &(Error){0}) != STATUS_OK ||
            reading.ms_a_query > MOST_TRACED_SLOWDOWN * leader->ms_a_query)
            return;
    }
}

static bool can_confirm(const Bench *bench, const Build *build) {
    return bench_queries_needed(bench, build->ladders) <= (double)bench->parts[LOOK_CONFIRM].count;
}

static void warn_of_few_queries(const Bench *bench, const Build *build) {
    const char *type = build_step(build)->cell->method->kind.name;
    if (bench->goal->recall == 1)
        console_warn("%s cannot win: only exact search is sure of a recall of 1", type);
    else
        console_warn("%s cannot win: confirming its recall takes %.0f queries, and %zu can be "
                     "spared for that; give more with --queries, or lower --recall",
                     type, bench_queries_needed(bench, build->ladders),
                     bench->parts[LOOK_CONFIRM].count);
}

// A build that could never be confirmed must not lead, and have others dropped as slower. If all
// are such, they are searched for the best there is to show.
static void leave_out_unconfirmable(const Bench *bench, Field *field) {
    Names warned = {0};
    size_t left_out = 0;
    for (size_t i = 0; i < field->family_count; i++) {
        const Family *family = &field->families[i];
        if (can_confirm(bench, family->builds[0]))
            continue;
        if (names_add(&warned, build_step(family->builds[0])->cell->method->kind.name))
            warn_of_few_queries(bench, family->builds[0]);
        for (size_t b = 0; b < family->count; b++)
            family->builds[b]->left_out = true;
        left_out += family->count;
    }
    for (size_t i = 0; i < field->build_count && left_out == field->build_count; i++)
        field->builds[i].left_out = false;
    names_destroy(&warned);
}

void search_field(Bench *bench, Field *field) {
    leave_out_unconfirmable(bench, field);
    progress_start(field->build_count);
    for (;;) {
        Build *build = explore_next_build(field, bench->goal,
                                          bench->leader ? bench->leader->cost_ms : INFINITY);
        if (build && bench_spare_ms(bench) <= 0)
            console_warn("the budget ran out before the search was complete");
        if (!build || bench_spare_ms(bench) <= 0)
            break;
        try_build(bench, build);
    }
    progress_end();
    if (bench->leader && !bench->leader->dismissal)
        trace_leader(bench);
}
