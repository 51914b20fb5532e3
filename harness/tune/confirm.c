// Confirms the leader on the queries that the search never saw. If the lower bound on its recall
// there falls short of the target, the leader moves to a higher level, or gives way to the next
// sweep.
//
// Which setting is tested next depends on the confirming queries only through the failure of those
// before it. So the sequence of tests is fixed beforehand, and their risks simply add up.
#include "harness/tune/search.h"

#include "harness/support/console.h"
#include "harness/tune/bound.h"

// The leader stays unless another sweep is so many times cheaper. That one would have to be built
// again, and may well fail as the leader did.
#define LEADER_ADVANTAGE 1.1

// Searches again the sweeps that were set aside as too slow beside a leader that has since failed.
static void reopen_slower_sweeps(Evaluator *eval) {
    size_t count = 0;
    Sweep **ranking = candidates_ranking(eval->candidates, &count);
    for (size_t i = 0; i < count && budget_spare_ms(eval) > 0; i++) {
        Sweep *sweep = ranking[i];
        evaluator_set_leader(eval, candidates_cheapest(eval->candidates));
        if (!sweep->set_aside || !(sweep->cost_ms < leading_cost_ms(eval)))
            continue;
        free(sweep->set_aside);
        sweep->set_aside = NULL;
        sweep_search(eval, sweep);
        if (candidates_cheapest(eval->candidates) != sweep)
            worker_finish(&sweep->build->worker);
    }
    free(ranking);
}

static void choose_leader(Evaluator *eval) {
    // Further timings may have moved a row past a limit that it kept at first.
    const Candidates *all = eval->candidates;
    for (Sweep *sweep = all->sweeps; sweep < all->sweeps + all->sweep_count; sweep++)
        if (!sweep->set_aside && isfinite(sweep->cost_ms))
            sweep_check_limits(eval, chosen_level(sweep)->row, LIMITS_COST, sweep);
    const Sweep *leader = eval->leader;
    Sweep *best = candidates_cheapest(eval->candidates);
    if (leader && best && !leader->set_aside &&
        (leader->cost_ms <= LEADER_ADVANTAGE * best->cost_ms ||
         budget_spare_ms(eval) < best->build->build_ms))
        return;
    evaluator_set_leader(eval, best);
    if (!leader)
        return;
    reopen_slower_sweeps(eval);
    evaluator_set_leader(eval, candidates_cheapest(eval->candidates));
    // The time that was kept for the failed leader is free for the families that had none.
    search_first_round(eval);
}

// Each failure leaves less risk for the next test, which therefore takes a longer step up.
static void step_up(const Evaluator *eval, size_t failures, Sweep *sweep) {
    const double qps_before = row_metric(chosen_level(sweep)->row, "qps");
    sweep->chosen = min_size(sweep->chosen + failures, sweep->count - 1);
    if (!sweep_time(eval, sweep, &(Evaluation){0}))
        return;
    const double slowdown = fmax(1, qps_before / row_metric(chosen_level(sweep)->row, "qps"));
    sweep_set_time(eval->goal, sweep->ms_per_query * slowdown, sweep);
}

// Leaves `*bound` at 0 unless the chosen level passes.
static Status test_level(const Evaluator *eval, size_t attempt, Sweep *sweep, FullBase *full,
                         double *bound, Error *error) {
    if (confirming_queries(eval) == 0)
        return FAIL(error, STATUS_UNSUPPORTED, "no queries are left to confirm it");
    if (attempt > 0 && budget_evaluation_ms(eval, sweep, SPLIT_CONFIRM) > budget_left_ms(eval)) {
        sweep->build->no_time_to_confirm = true;
        return FAIL(error, STATUS_FAILED, "the budget ran out before it was confirmed");
    }
    const double target = eval->goal->recall, risk = confirmation_risk(attempt);
    Evaluation result;
    TRY(evaluate(eval, chosen_level(sweep), SPLIT_CONFIRM, &result, error));
    sweep_check_limits(eval, chosen_level(sweep)->row, LIMITS_COST, sweep);
    double least = promised_recall(eval, sweep->build, result.measurement, risk);
    const bool unseen_pass = least >= target;
    const bool keeps_floors =
        limits_kept(eval, result.level->step, result.measurement, LIMITS_QUALITY, error);
    if (!sweep->set_aside && unseen_pass && keeps_floors)
        TRY(full_base_check(eval, sweep, risk, full, &least, error));
    if (sweep->set_aside)
        return STATUS_OK;
    if (least >= target && keeps_floors) {
        *bound = least;
        return STATUS_OK;
    }
    if (least < target)
        error_set(error, "not confirmed: on %s its recall may be as low as %.4f",
                  unseen_pass ? "the whole base" : "unseen queries", least);
    console_note("%s: %s", json_text(chosen_level(sweep)->row, "method"), error->message);
    const bool too_few_queries = !unseen_pass && result.recall == 1;
    if (too_few_queries || sweep->chosen + 1 == sweep->count)
        return STATUS_WRONG;
    step_up(eval, attempt + 1, sweep);
    return STATUS_OK;
}

double confirm_leader(Evaluator *eval) {
    FullBase full = {.dataset = -1};
    double bound = 0;
    for (size_t attempt = 0; bound < eval->goal->recall; attempt++) {
        choose_leader(eval);
        Sweep *leader = eval->leader;
        Error error;
        if (!leader || leader->exact)
            bound = leader ? 1 : NAN;
        else if (test_level(eval, attempt, leader, &full, &bound, &error) != STATUS_OK)
            sweep_set_aside(leader, error.message);
    }
    full_base_close(&full);
    return bound;
}
