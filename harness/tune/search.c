#include "harness/tune/search.h"

#include "harness/run/measure.h"
#include "harness/run/row.h"
#include "harness/suites/ann/curves.h"
#include "harness/support/console.h"
#include "harness/tune/budget.h"
#include "harness/tune/climb.h"
#include "harness/tune/explore.h"
#include "harness/tune/forecast.h"

#include <math.h>

// A duel ends once the costs' ratio is further from 1 than this, shrunk by the square root of the
// samples: about three standard errors on a shared machine.
#define DECISIVE_LOG_RATIO 0.35

enum { LEAST_SHORT_ROUNDS = 3, MOST_LONG_ROUNDS = 5, MOST_ROUNDS = 25, SHORT_DUEL_MS = 1000 };
enum { TRACED_EACH_WAY = 2, TRACE_STRIDES = 8, MOST_TRACED_SLOWDOWN = 2 };

static bool time_once(const Bench *bench, Ladder *ladder, Reading *reading) {
    Error error;
    if (ladder_time(bench, ladder, reading, &error) == STATUS_OK)
        return true;
    ladder_dismiss(ladder, "%s", error.message);
    return false;
}

static double log_ratio(const Ladder *ladder, const Ladder *other) {
    return fabs(log(ladder->cost_ms / other->cost_ms));
}

bool ladders_tie(const Ladder *ladder, const Ladder *other) {
    const size_t rounds = max_size(1, max_size(ladder->duel_rounds, other->duel_rounds));
    return log_ratio(ladder, other) <= DECISIVE_LOG_RATIO / sqrt((double)rounds);
}

// One hiccup can double a short time, so short duels take a few rounds whatever the gap.
static bool is_decided(const Ladder *leader, const Ladder *challenger, size_t rounds,
                       double spent_ms) {
    const double gap = log_ratio(leader, challenger);
    const bool is_short = spent_ms < SHORT_DUEL_MS;
    if (is_short && rounds < LEAST_SHORT_ROUNDS)
        return gap > 2 * log(HOPELESS_RATIO);
    return gap > DECISIVE_LOG_RATIO / sqrt((double)rounds) ||
           rounds >= (is_short ? MOST_ROUNDS : MOST_LONG_ROUNDS);
}

static double timing_ms(const Bench *bench, const Ladder *ladder) {
    return budget_look_ms(bench, ladder, ladder_timing_look(bench, ladder));
}

// A machine's pace drifts, so the two are timed in turns, and the challenger by their ratio.
static void duel(const Bench *bench, Ladder *leader, Ladder *challenger) {
    double ratios[MOST_ROUNDS], spent_ms = 0;
    for (size_t rounds = 0; !is_decided(leader, challenger, rounds, spent_ms);) {
        Reading led, challenged;
        if (!bench_holds_beside_leader(bench, challenger->build) ||
            !budget_affords(bench, timing_ms(bench, leader) + timing_ms(bench, challenger)) ||
            !time_once(bench, leader, &led) || !time_once(bench, challenger, &challenged))
            return;
        spent_ms += led.look_ms + challenged.look_ms;
        ratios[rounds++] = challenged.ms_a_query / led.ms_a_query;
        challenger->duel_rounds = rounds;
        ladder_set_time(bench->goal, leader->ms_a_query * samples_median(ratios, rounds),
                        challenger);
    }
}

static void challenge(Bench *bench, Ladder *challenger) {
    Ladder *leader = bench->leader;
    if (leader)
        duel(bench, leader, challenger);
    if (!challenger->dismissal && (!leader || challenger->cost_ms < leader->cost_ms))
        bench_set_leader(bench, challenger);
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
    for (Ladder *ladder = build->ladders; ladder < build->ladders + build->count; ladder++) {
        ladder_climb(bench, ladder);
        if (!ladder->dismissal)
            challenge(bench, ladder);
    }
    if (!bench->leader || bench->leader->build != build)
        worker_finish(&build->worker);
    forecast_correct(build);
    report_build(bench, build);
}

// Later timings do not change it, so a resumed tuning judges the row as the first one did.
static double first_ms_a_query(const Bench *bench, const cJSON *row) {
    return cJSON_GetNumberValue(cJSON_GetArrayItem(row_samples(row, "query_ms"), 0)) /
           (double)bench->looks.count;
}

// A few rungs on each side, to show in the plot what more or less recall would cost.
static void trace_leader(const Bench *bench) {
    Ladder *leader = bench->leader;
    const ptrdiff_t stride =
        (ptrdiff_t)divide_up(leader->count, (size_t)TRACE_STRIDES * TRACED_EACH_WAY);
    for (ptrdiff_t step = -TRACED_EACH_WAY; step <= TRACED_EACH_WAY; step++) {
        const size_t rung = leader->chosen + (size_t)(step * stride);
        if (rung >= leader->count)
            continue;
        const double most_ms = MOST_TRACED_SLOWDOWN * budget_look_ms(bench, leader, LOOK_TRIAL);
        if (!leader->rungs[rung].row &&
            (!budget_affords(bench, most_ms) ||
             bench_look(bench, leader, rung, LOOK_TRIAL, &(Reading){0}, &(Error){0}) != STATUS_OK))
            return;
        if (step > 0 && first_ms_a_query(bench, leader->rungs[rung].row) >
                            MOST_TRACED_SLOWDOWN * leader->ms_a_query)
            return;
    }
}

static bool can_confirm(const Bench *bench, const Build *build) {
    return bench_queries_needed(bench, build->ladders) <= (double)bench_confirming(bench);
}

char *why_unconfirmable(const Bench *bench, const Build *build) {
    if (bench->goal->recall == 1)
        return formatted("only exact search is sure of a recall of 1");
    return formatted(
        "confirming its recall takes %.0f queries, and %zu can be spared for that; give "
        "more with --queries, or lower --recall",
        bench_queries_needed(bench, build->ladders), bench_confirming(bench));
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
        const char *type = build_step(family->builds[0])->cell->method->kind.name;
        char *why = why_unconfirmable(bench, family->builds[0]);
        if (names_add(&warned, type))
            console_warn("%s cannot win: %s", type, why);
        free(why);
        for (size_t b = 0; b < family->count; b++)
            family->builds[b]->left_out = true;
        left_out += family->count;
    }
    for (size_t i = 0; i < field->build_count && left_out == field->build_count; i++)
        field->builds[i].left_out = false;
    names_destroy(&warned);
}

static Build *next_first_build(Bench *bench, const Field *field) {
    bench->waiting_ms = 0;
    if (budget_spare_ms(bench) <= 0)
        return NULL;
    bench->waiting_ms = explore_waiting_ms(field, budget_spare_ms(bench));
    return explore_first_build(field, budget_spare_ms(bench));
}

void search_first_round(Bench *bench, const Field *field) {
    bench->first_round = true;
    for (Build *build; (build = next_first_build(bench, field));)
        try_build(bench, build);
    bench->first_round = false;
    bench->waiting_ms = 0;
}

static Build *next_build(const Bench *bench, const Field *field, double spare_ms) {
    const double leading_cost_ms = bench->leader ? bench->leader->cost_ms : INFINITY;
    return spare_ms > 0 ? explore_next_build(field, bench->goal, leading_cost_ms, spare_ms) : NULL;
}

void search_field(Bench *bench, Field *field) {
    leave_out_unconfirmable(bench, field);
    forecast_field(bench, field);
    search_first_round(bench, field);
    if (bench->leader && !bench->leader->dismissal)
        ladder_refine(bench, bench->leader);
    if (bench->leader && bench->leader->dismissal)
        bench_set_leader(bench, field_cheapest(field));
    for (Build *build; (build = next_build(bench, field, budget_spare_ms(bench)));)
        try_build(bench, build);
    field->cut_short = next_build(bench, field, INFINITY) != NULL;
    if (bench->leader && !bench->leader->dismissal)
        trace_leader(bench);
}
