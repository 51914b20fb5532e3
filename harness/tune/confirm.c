// Which setting is tested next depends on the confirming queries only through the failure of those
// before it. So the sequence is fixed beforehand, and its risks simply add up.
#include "harness/tune/search.h"

#include "harness/suites/ann/curves.h"
#include "harness/support/console.h"
#include "harness/tune/bound.h"
#include "harness/tune/budget.h"
#include "harness/tune/climb.h"
#include "harness/tune/whole.h"

#include <math.h>

// A rival has to be built again, and may well fail as the leader did.
#define LEADER_ADVANTAGE 1.1

// Those that were too slow beside a leader that has since fallen get another climb.
static void reopen_outpaced(Bench *bench, const Field *field) {
    size_t count = 0;
    Ladder **ranking = field_ranking(field, &count);
    for (size_t i = 0; i < count && budget_spare_ms(bench) > 0; i++) {
        Ladder *ladder = ranking[i];
        bench_set_leader(bench, field_cheapest(field));
        if (!ladder->dismissal ||
            !(ladder->cost_ms < (bench->leader ? bench->leader->cost_ms : INFINITY)))
            continue;
        free(ladder->dismissal);
        ladder->dismissal = NULL;
        ladder_climb(bench, ladder);
        if (field_cheapest(field) != ladder)
            worker_finish(&ladder->build->worker);
    }
    free(ranking);
}

// Further timings may have moved a row past a limit that it kept at first.
static void check_rows(const Bench *bench, const Field *field) {
    size_t count = 0;
    Ladder **ranking = field_ranking(field, &count);
    for (size_t i = 0; i < count && !ranking[i]->dismissal; i++)
        ladder_check_limits(bench, ladder_row(ranking[i]), LIMITS_BUILD | LIMITS_OTHER, ranking[i]);
    free(ranking);
}

static void choose_leader(Bench *bench, const Field *field) {
    check_rows(bench, field);
    const Ladder *leader = bench->leader;
    Ladder *best = field_cheapest(field);
    if (leader && best && !leader->dismissal &&
        (leader->cost_ms <= LEADER_ADVANTAGE * best->cost_ms ||
         budget_spare_ms(bench) < best->build->build_ms))
        return;
    bench_set_leader(bench, best);
    if (!leader)
        return;
    reopen_outpaced(bench, field);
    bench_set_leader(bench, field_cheapest(field));
    // The time that was kept for the fallen leader is free for the families that had none.
    search_first_round(bench, field);
}

// Each failure takes a longer step, since each leaves less risk to spend.
static Status step_up(const Bench *bench, size_t failures, Ladder *ladder, Error *error) {
    const double qps_before = row_metric(ladder_row(ladder), "qps");
    ladder->chosen = min_size(ladder->chosen + failures, ladder->count - 1);
    Reading reading;
    TRY(ladder_time(bench, ladder, &reading, error));
    const double slowdown = fmax(1, qps_before / row_metric(ladder_row(ladder), "qps"));
    ladder_set_time(bench->goal, ladder->ms_a_query * slowdown, ladder);
    return STATUS_OK;
}

// Leaves `*bound` at 0 unless the chosen rung passes.
static Status test(const Bench *bench, size_t attempt, Ladder *ladder, Whole *whole, double *bound,
                   Error *error) {
    if (bench_confirming(bench) == 0)
        return FAIL(error, STATUS_UNSUPPORTED, "no queries are left to confirm it");
    if (attempt > 0 && budget_look_ms(bench, ladder, LOOK_CONFIRM) > budget_left_ms(bench)) {
        ladder->build->no_time_to_confirm = true;
        return FAIL(error, STATUS_FAILED, "the budget ran out before it was confirmed");
    }
    const double target = bench->goal->recall, risk = confirmation_risk(attempt);
    Reading reading;
    TRY(bench_look(bench, ladder, ladder->chosen, LOOK_CONFIRM, &reading, error));
    ladder_check_limits(bench, ladder_row(ladder), LIMITS_BUILD | LIMITS_OTHER, ladder);
    if (ladder->dismissal)
        return STATUS_OK;
    double least = bench_bound(bench, ladder, reading.measurement, risk);
    const bool unseen_pass = least >= target;
    const bool keeps_floors =
        limits_kept(bench, reading.rung->step, reading.measurement, LIMITS_QUALITY, error);
    if (unseen_pass && keeps_floors)
        TRY(whole_check(bench, ladder, risk, whole, &least, error));
    if (ladder->dismissal)
        return STATUS_OK;
    if (least >= target && keeps_floors) {
        *bound = least;
        return STATUS_OK;
    }
    if (least < target)
        error_set(error, "not confirmed: on %s its recall may be as low as %.4f",
                  unseen_pass ? "the whole base" : "unseen queries", least);
    console_note("%s: %s", json_text(ladder_row(ladder), "method"), error->message);
    const bool too_few_queries = !unseen_pass && reading.recall == 1;
    if (too_few_queries || ladder->chosen + 1 == ladder->count)
        return STATUS_WRONG;
    return step_up(bench, attempt + 1, ladder, error);
}

double confirm_leader(Bench *bench, Field *field) {
    Whole whole = {0};
    double bound = 0;
    for (size_t attempt = 0; bound < bench->goal->recall; attempt++) {
        choose_leader(bench, field);
        Ladder *leader = bench->leader;
        Error error;
        if (!leader || leader->exact)
            bound = leader ? 1 : NAN;
        else if (test(bench, attempt, leader, &whole, &bound, &error) != STATUS_OK)
            ladder_dismiss(leader, "%s", error.message);
    }
    whole_close(&whole);
    return bound;
}
