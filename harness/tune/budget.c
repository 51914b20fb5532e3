#include "harness/tune/budget.h"

#include "base/clock.h"

#include <math.h>

// The leader is kept time for a confirmation, and once every family has had its try, for a trial
// and a confirmation of the next rung too. While that is a small share of the budget, it gets more.
enum { FIRST_ROUND_ATTEMPTS = 1, LATER_ATTEMPTS = 3, MOST_ATTEMPTS = 8 };
#define CONFIRMATION_SHARE 0.1

// An optional measurement may take this share of the spare time.
#define FIRST_ROUND_SHARE 0.03
#define LATER_SHARE 0.25

double budget_left_ms(const Bench *bench) {
    return bench->deadline_ms - clock_ms();
}

double budget_confirmation_ms(const Bench *bench, const Ladder *ladder, double ms_a_query,
                              double attempts) {
    if (ladder->exact)
        return 0;
    const QueryRange part = bench->looks.parts[LOOK_CONFIRM];
    const double looks_ms = attempts * ms_a_query * (double)part.padded;
    const double truth_ms = bench->load_ms * (double)part.count / (double)bench->looks.count;
    return looks_ms + (bench_checks_whole(bench, ladder) ? truth_ms + ladder->build->build_ms : 0);
}

static double rebuild_ms(const Build *build) {
    return build->worker.running ? 0 : build->build_ms;
}

static double leader_reserve_ms(const Bench *bench) {
    const Ladder *leader = bench->leader;
    if (!leader || leader->exact)
        return 0;
    const double least_ms =
        budget_confirmation_ms(bench, leader, leader->ms_a_query,
                               bench->first_round ? FIRST_ROUND_ATTEMPTS : LATER_ATTEMPTS);
    const double most_ms = budget_confirmation_ms(bench, leader, leader->ms_a_query, MOST_ATTEMPTS);
    return rebuild_ms(leader->build) +
           fmax(least_ms, fmin(most_ms, CONFIRMATION_SHARE * bench->goal->budget_s * 1e3));
}

double budget_spare_ms(const Bench *bench) {
    return budget_left_ms(bench) - leader_reserve_ms(bench) - bench->waiting_ms;
}

double budget_look_ms(const Bench *bench, const Ladder *ladder, Look look) {
    if (tune_folder_has(bench->folder, ladder->rungs[ladder->chosen].step, look))
        return 0;
    return rebuild_ms(ladder->build) + ladder->ms_a_query * (double)bench->looks.parts[look].padded;
}

bool budget_affords(const Bench *bench, double ms) {
    return ms <= budget_spare_ms(bench) * (bench->first_round ? FIRST_ROUND_SHARE : LATER_SHARE);
}
