// How the time that --budget allows is shared out.
#include "harness/tune/evaluator.h"

#include "base/clock.h"

#include <math.h>

// Time is kept to confirm the leader once, and after the first round also to measure and confirm
// the next level. More attempts are allowed for while they take only a small share of the budget.
enum { FIRST_ROUND_ATTEMPTS = 1, LATER_ATTEMPTS = 3, MOST_ATTEMPTS = 8 };
#define CONFIRMATION_SHARE 0.1

// An optional measurement may take this share of the spare time: little while a family is untried.
#define FIRST_ROUND_SHARE 0.03
#define LATER_SHARE 0.25

double budget_left_ms(const Evaluator *eval) {
    return eval->deadline_ms - clock_ms();
}

double budget_confirmation_ms(const Evaluator *eval, const Sweep *sweep, double ms_per_query,
                              double attempts) {
    if (sweep->exact)
        return 0;
    const QueryRange range = eval->splits.ranges[SPLIT_CONFIRM];
    const double searches_ms = attempts * ms_per_query * (double)range.padded;
    const double truth_ms = eval->load_ms * (double)range.count / (double)eval->splits.count;
    return searches_ms +
           (needs_full_base_check(eval, sweep->build) ? truth_ms + sweep->build->build_ms : 0);
}

static double rebuild_ms(const Build *build) {
    return build->worker.running ? 0 : build->build_ms;
}

static double leader_reserve_ms(const Evaluator *eval) {
    const Sweep *leader = eval->leader;
    if (!leader || leader->exact)
        return 0;
    const double least_ms =
        budget_confirmation_ms(eval, leader, leader->ms_per_query,
                               eval->first_round ? FIRST_ROUND_ATTEMPTS : LATER_ATTEMPTS);
    const double most_ms =
        budget_confirmation_ms(eval, leader, leader->ms_per_query, MOST_ATTEMPTS);
    return rebuild_ms(leader->build) +
           fmax(least_ms, fmin(most_ms, CONFIRMATION_SHARE * eval->goal->budget_s * 1e3));
}

double budget_spare_ms(const Evaluator *eval) {
    return budget_left_ms(eval) - leader_reserve_ms(eval) - eval->waiting_ms;
}

double budget_evaluation_ms(const Evaluator *eval, const Sweep *sweep, QuerySplit split) {
    if (tune_folder_has(eval->folder, chosen_level(sweep)->step, split))
        return 0;
    return rebuild_ms(sweep->build) +
           sweep->ms_per_query * (double)eval->splits.ranges[split].padded;
}

bool budget_affords(const Evaluator *eval, double ms) {
    return ms <= budget_spare_ms(eval) * (eval->first_round ? FIRST_ROUND_SHARE : LATER_SHARE);
}
