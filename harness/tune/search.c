// The search for the cheapest setting. A first round tries the middle build of each family, the
// likeliest family first. Then the neighbours of each family's best build are tried, until none is
// better. Each build's sweeps are searched for their lowest sufficient level, which is then timed
// in turns with the leader. The search sees only its own half of the queries.
#include "harness/tune/search.h"

#include "harness/run/measure.h"
#include "harness/run/row.h"
#include "harness/support/console.h"

// Timing in turns ends once the logarithm of the two costs' ratio is larger than this, divided by
// the square root of the rounds. That is about three standard errors on a shared machine.
#define DECISIVE_LOG_RATIO 0.35

enum { LEAST_SHORT_ROUNDS = 3, MOST_LONG_ROUNDS = 5, MOST_ROUNDS = 25, SHORT_TIMING_MS = 1000 };
enum { SHOWN_EACH_WAY = 2, SHOWN_STRIDES = 8, MOST_SHOWN_SLOWDOWN = 2 };

static double log_ratio(const Sweep *sweep, const Sweep *other) {
    return fabs(log(sweep->cost_ms / other->cost_ms));
}

bool sweeps_tie(const Sweep *sweep, const Sweep *other) {
    const size_t rounds = max_size(1, max_size(sweep->paired_rounds, other->paired_rounds));
    return log_ratio(sweep, other) <= DECISIVE_LOG_RATIO / sqrt((double)rounds);
}

// One delay can double a short time, so short timings take a few rounds unless the gap is huge.
static bool is_decided(const Sweep *leader, const Sweep *challenger, size_t rounds,
                       double spent_ms) {
    const double gap = log_ratio(leader, challenger);
    const bool is_short = spent_ms < SHORT_TIMING_MS;
    if (is_short && rounds < LEAST_SHORT_ROUNDS)
        return gap > 2 * log(HOPELESS_RATIO);
    return gap > DECISIVE_LOG_RATIO / sqrt((double)rounds) ||
           rounds >= (is_short ? MOST_ROUNDS : MOST_LONG_ROUNDS);
}

static double timing_ms(const Evaluator *eval, const Sweep *sweep) {
    return budget_evaluation_ms(eval, sweep, sweep_timing_split(eval, sweep));
}

// A machine's speed drifts, so the two are timed in turns, and the challenger's time is the
// leader's times the median ratio.
static void time_in_turns(const Evaluator *eval, Sweep *leader, Sweep *challenger) {
    double ratios[MOST_ROUNDS], spent_ms = 0;
    for (size_t rounds = 0; !is_decided(leader, challenger, rounds, spent_ms);) {
        Evaluation of_leader, of_challenger;
        if (!fits_beside_leader(eval, challenger->build) ||
            !budget_affords(eval, timing_ms(eval, leader) + timing_ms(eval, challenger)) ||
            !sweep_time(eval, leader, &of_leader) || !sweep_time(eval, challenger, &of_challenger))
            return;
        spent_ms += of_leader.split_ms + of_challenger.split_ms;
        ratios[rounds++] = of_challenger.ms_per_query / of_leader.ms_per_query;
        challenger->paired_rounds = rounds;
        sweep_set_time(eval->goal, leader->ms_per_query * samples_median(ratios, rounds),
                       challenger);
    }
}

static void report_build(const Evaluator *eval, const Build *build) {
    const Sweep *best = build->sweeps;
    for (const Sweep *sweep = best; sweep < build->sweeps + build->count; sweep++)
        if (!sweep->set_aside && (best->set_aside || sweep->cost_ms < best->cost_ms))
            best = sweep;
    char *label = row_label(eval->plan, chosen_level(best)->step,
                            best->set_aside ? LABEL_BUILD : LABEL_WHOLE);
    if (best->set_aside)
        progress_step("%s: %s", label, best->set_aside);
    else
        progress_step("%s: recall %.4f at %.0f queries/s%s", label,
                      row_metric(chosen_level(best)->row, "recall"),
                      row_metric(chosen_level(best)->row, "qps"),
                      best == eval->leader ? ", the best so far" : "");
    free(label);
}

static void try_build(Evaluator *eval, Build *build) {
    char *label = row_label(eval->plan, build_step(build), LABEL_BUILD);
    progress_doing(label);
    free(label);
    build->tried = true;
    for (Sweep *sweep = build->sweeps; sweep < build->sweeps + build->count; sweep++) {
        sweep_search(eval, sweep);
        if (!sweep->set_aside && eval->leader)
            time_in_turns(eval, eval->leader, sweep);
        if (!sweep->set_aside && sweep->cost_ms < leading_cost_ms(eval))
            evaluator_set_leader(eval, sweep);
    }
    if (!is_leading(eval, build))
        worker_finish(&build->worker);
    forecast_correct(build);
    report_build(eval, build);
}

// Later timings do not change it, so a resumed tuning judges the row as the first one did.
static double first_ms_per_query(const Evaluator *eval, const cJSON *row) {
    return cJSON_GetNumberValue(cJSON_GetArrayItem(row_samples(row, "query_ms"), 0)) /
           (double)eval->splits.count;
}

// Measures a few levels around the leader, so the plot shows what more or less recall would cost.
static void measure_around_leader(const Evaluator *eval) {
    Sweep *leader = eval->leader;
    const ptrdiff_t stride =
        (ptrdiff_t)divide_up(leader->count, (size_t)SHOWN_STRIDES * SHOWN_EACH_WAY);
    for (ptrdiff_t step = -SHOWN_EACH_WAY; step <= SHOWN_EACH_WAY; step++) {
        const size_t level = leader->chosen + (size_t)(step * stride);
        if (level >= leader->count)
            continue;
        const double most_ms =
            MOST_SHOWN_SLOWDOWN * budget_evaluation_ms(eval, leader, SPLIT_SEARCH);
        if (!leader->levels[level].row && (!budget_affords(eval, most_ms) ||
                                           evaluate(eval, &leader->levels[level], SPLIT_SEARCH,
                                                    &(Evaluation){0}, &(Error){0}) != STATUS_OK))
            return;
        if (step > 0 && first_ms_per_query(eval, leader->levels[level].row) >
                            MOST_SHOWN_SLOWDOWN * leader->ms_per_query)
            return;
    }
}

char *why_unconfirmable(const Evaluator *eval, const Build *build) {
    if (eval->goal->recall == 1)
        return formatted("only exact search is sure of a recall of 1");
    return formatted(
        "confirming its recall takes %.0f queries, and %zu can be spared for that; give "
        "more with --queries, or lower --recall",
        queries_needed(eval, build), confirming_queries(eval));
}

// A build that could never be confirmed must not lead, or others would be dropped as slower than
// it. If no build can be confirmed, all are searched, for the best there is to show.
static void leave_out_unconfirmable(const Evaluator *eval) {
    const Candidates *all = eval->candidates;
    Names warned = {0};
    size_t left_out = 0;
    for (Build *build = all->builds; build < all->builds + all->build_count; build++) {
        build->left_out = queries_needed(eval, build) > (double)confirming_queries(eval);
        left_out += build->left_out;
        if (build->left_out && names_add(&warned, build->family->type->name)) {
            char *why = why_unconfirmable(eval, build);
            console_warn("%s cannot win: %s", build->family->type->name, why);
            free(why);
        }
    }
    for (size_t i = 0; i < all->build_count && left_out == all->build_count; i++)
        all->builds[i].left_out = false;
    names_destroy(&warned);
}

void search_first_round(Evaluator *eval) {
    eval->first_round = true;
    for (; budget_spare_ms(eval) > 0; eval->waiting_ms = 0) {
        eval->waiting_ms = explore_waiting_ms(eval->candidates, budget_spare_ms(eval));
        Build *build = explore_first_build(eval->candidates, budget_spare_ms(eval));
        if (!build)
            break;
        try_build(eval, build);
    }
    eval->first_round = false;
    eval->waiting_ms = 0;
}

static Build *next_build(const Evaluator *eval, double spare_ms) {
    return spare_ms > 0
               ? explore_next_build(eval->candidates, eval->goal, leading_cost_ms(eval), spare_ms)
               : NULL;
}

void search_candidates(Evaluator *eval) {
    leave_out_unconfirmable(eval);
    forecast_candidates(eval);
    search_first_round(eval);
    if (eval->leader && !eval->leader->set_aside)
        sweep_refine(eval, eval->leader);
    if (eval->leader && eval->leader->set_aside)
        evaluator_set_leader(eval, candidates_cheapest(eval->candidates));
    for (Build *build; (build = next_build(eval, budget_spare_ms(eval)));)
        try_build(eval, build);
    eval->candidates->cut_short = next_build(eval, INFINITY) != NULL;
    if (eval->leader && !eval->leader->set_aside)
        measure_around_leader(eval);
}
