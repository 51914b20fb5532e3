// Finds the lowest level of one sweep that meets the goal. The level is first found on a small
// split of the queries, and then found again, starting from there, on each larger split. A larger
// split is measured only while the sweep could still win and the budget allows, so a hopeless sweep
// costs only a few short measurements.
#include "harness/tune/search.h"

#include "harness/tune/bound.h"

// One delay can double a time shorter than this, so it is repeated before it drops a sweep.
enum { STEADY_MS = 50, MOST_REPEATS = 2 };

// Exact search takes a time in proportion to its queries, so it is not measured for longer than
// this.
enum { LONGEST_EXACT_MS = 2000 };

// A sweep stays in the search while the budget holds this many times its confirmation.
#define CONFIRMATION_MARGIN 1.5

typedef struct {
    const Evaluator *eval;
    Sweep *sweep;
    QuerySplit split;
    size_t level;         // where the search on the next split starts
    size_t lowest_run;    // the lowest level that the index has accepted
    size_t lowest_enough; // on this split
    Evaluation enough;    // of that level
    Evaluation chosen, latest;
    Error last_miss; // why the latest level that fell short did so
} SweepSearch;

void sweep_set_aside(Sweep *sweep, const char *reason) {
    free(sweep->set_aside);
    sweep->set_aside = formatted("%s", reason);
    sweep->cost_ms = INFINITY;
}

void sweep_check_limits(const Evaluator *eval, const cJSON *row, LimitKinds kinds, Sweep *sweep) {
    const Step *step = chosen_level(sweep)->step;
    Error why;
    if (limits_kept(eval, step, row, kinds, &why))
        return;
    sweep_set_aside(sweep, why.message);
    sweep->build->too_costly |= !limits_kept(eval, step, row, LIMITS_BUILD, &why);
}

// In batches, the small split times a query as well as the larger does, if it lasts long enough.
QuerySplit sweep_timing_split(const Evaluator *eval, const Sweep *sweep) {
    const double small_ms = sweep->ms_per_query * (double)eval->splits.ranges[SPLIT_SMALL].padded;
    const bool small_will_do = eval->splits.batch > 0 && small_ms >= STEADY_MS;
    return sweep->split == SPLIT_SEARCH && small_will_do ? SPLIT_SMALL : sweep->split;
}

bool sweep_time(const Evaluator *eval, Sweep *sweep, Evaluation *result) {
    const QuerySplit split = sweep_timing_split(eval, sweep);
    Error error;
    const bool timed = evaluate(eval, chosen_level(sweep), split, result, &error) == STATUS_OK;
    if (!timed)
        sweep_set_aside(sweep, error.message);
    else if (split < SPLIT_SEARCH)
        evaluator_keep(eval, result);
    return timed;
}

// The tiny split is too small to promise anything, and only rules out levels that surely fall
// short. A recall of 1 is always enough: where the queries are too few to confirm, nothing better
// exists.
static bool is_enough(SweepSearch *search, const Evaluation *result) {
    const Evaluator *eval = search->eval;
    const cJSON *measurement = result->measurement;
    const double expected =
        search->split == SPLIT_TINY
            ? row_metric(measurement, "recall_high")
            : promised_recall(eval, search->sweep->build, measurement, confirmation_risk(0));
    if (result->recall < 1 && expected < eval->goal->recall) {
        error_set(&search->last_miss, "its best recall, %.4f, is too low to confirm",
                  result->recall);
        return false;
    }
    return search->split == SPLIT_TINY ||
           limits_kept(eval, result->level->step, measurement, LIMITS_QUALITY, &search->last_miss);
}

static double least_ms(const SweepSearch *search, const Evaluation *result) {
    return splits_least_ms(&search->eval->splits, search->split, result->ms_per_query);
}

static bool is_too_slow(const SweepSearch *search, const Evaluation *result) {
    const Sweep *leader = search->eval->leader;
    return leader && leader != search->sweep &&
           goal_cost_ms(search->eval->goal, 0, least_ms(search, result)) >
               HOPELESS_RATIO * leader->cost_ms;
}

// This and the next check take the lowest level that could still be enough, since higher ones are
// slower yet. A sweep that is too slow keeps its cost, to guide the search among its family.
static void check_speed(const SweepSearch *search, const Evaluation *result) {
    if (!is_too_slow(search, result))
        return;
    Error why;
    error_set(&why, "too slow already at recall %.4f, on %.0f queries", result->recall,
              row_metric(result->measurement, "scored_queries"));
    sweep_set_aside(search->sweep, why.message);
    sweep_set_time(search->eval->goal, least_ms(search, result), search->sweep);
}

static void check_time_to_confirm(const SweepSearch *search, const Evaluation *result) {
    const double needed_ms = budget_confirmation_ms(search->eval, search->sweep,
                                                    least_ms(search, result), CONFIRMATION_MARGIN);
    if (search->sweep->set_aside || needed_ms <= fmax(0, budget_left_ms(search->eval)))
        return;
    Error why;
    error_set(&why, "at %.0f queries/s, confirming it needs %.1f s, more than the budget left",
              1e3 / result->ms_per_query, needed_ms / 1e3);
    sweep_set_aside(search->sweep, why.message);
    search->sweep->build->no_time_to_confirm = true;
}

static Status evaluate_steadily(const SweepSearch *search, size_t level, Evaluation *result,
                                Error *error) {
    for (size_t repeats = 0;; repeats++) {
        TRY(evaluate(search->eval, &search->sweep->levels[level], search->split, result, error));
        if (repeats == MOST_REPEATS || result->split_ms >= STEADY_MS ||
            !is_too_slow(search, result))
            return STATUS_OK;
    }
}

static LevelVerdict judge(void *context, size_t level) {
    SweepSearch *search = context;
    const Evaluator *eval = search->eval;
    Sweep *sweep = search->sweep;
    if (budget_spare_ms(eval) <= 0)
        return LEVEL_GIVE_UP;
    Evaluation result;
    Error error;
    const Status status = evaluate_steadily(search, level, &result, &error);
    // An external index may refuse either end of its range; the answer lies the other way.
    if (status == STATUS_UNSUPPORTED && level > search->lowest_run)
        return LEVEL_ENOUGH;
    if (status == STATUS_UNSUPPORTED) {
        search->last_miss = error;
        return LEVEL_SHORT;
    }
    if (status != STATUS_OK) {
        sweep_set_aside(sweep, error.message);
        return LEVEL_GIVE_UP;
    }
    search->lowest_run = min_size(search->lowest_run, level);
    search->latest = result;
    const bool enough = is_enough(search, &result);
    if (enough) {
        search->enough = result;
        search->lowest_enough = level;
    }

    // With no leader and no budget, a build past a limit goes on: it may be the best there is to
    // show.
    if (eval->leader || eval->goal->budget_s > 0)
        sweep_check_limits(eval, result.measurement, LIMITS_BUILD, sweep);
    if (!enough && !sweep->set_aside) {
        check_speed(search, &result);
        check_time_to_confirm(search, &result);
    }
    return sweep->set_aside ? LEVEL_GIVE_UP : enough ? LEVEL_ENOUGH : LEVEL_SHORT;
}

static bool is_worth_measuring(const Evaluator *eval, const Sweep *sweep, QuerySplit split) {
    const double ms = budget_evaluation_ms(eval, sweep, split);
    if (split == SPLIT_SMALL && !sweep->exact) // the tiny split says too little of the recall
        return true;
    return split <= SPLIT_SEARCH && budget_affords(eval, ms) &&
           !(sweep->exact && split == SPLIT_SEARCH && ms > LONGEST_EXACT_MS);
}

// Finds the level on one split. Returns whether the sweep is worth the next split.
static bool search_on_split(SweepSearch *search) {
    Sweep *sweep = search->sweep;
    search->lowest_enough = SIZE_MAX;
    if (!explore_sweep(sweep->count, judge, search, &search->level))
        return false;
    if (search->level != search->lowest_enough) {
        sweep->ms_per_query = search->latest.ms_per_query;
        if (is_worth_measuring(search->eval, sweep, search->split + 1))
            return true;
        sweep_set_aside(sweep, search->last_miss.message);
        return false;
    }
    search->chosen = search->latest = search->enough;
    sweep->chosen = search->level;
    sweep->split = search->split;
    sweep_set_time(search->eval->goal, search->enough.ms_per_query, sweep);
    if (search->split == SPLIT_TINY && !sweep->exact)
        check_speed(search, &search->enough);
    check_time_to_confirm(search, &search->enough);
    return !sweep->set_aside && !is_too_slow(search, &search->enough) &&
           is_worth_measuring(search->eval, sweep, search->split + 1);
}

static void search_from(const Evaluator *eval, QuerySplit split, Sweep *sweep) {
    SweepSearch search = {eval, sweep, split, .level = sweep->chosen, .lowest_run = SIZE_MAX};
    while (search_on_split(&search))
        search.split++;
    const bool ranked = isfinite(sweep->cost_ms) && (sweep->exact || sweep->split > SPLIT_TINY);
    if (!sweep->set_aside && !ranked) {
        sweep_set_aside(sweep, "the budget ran out");
        sweep->build->out_of_time = true;
    }
    // Whatever was measured leaves a row, on however few queries.
    const Evaluation *kept = sweep->set_aside ? &search.latest : &search.chosen;
    if (kept->measurement && !row_is_finished(kept->level->row))
        evaluator_keep(eval, kept);
    if (!sweep->set_aside)
        sweep_check_limits(eval, chosen_level(sweep)->row, sweep->exact ? LIMITS_ALL : LIMITS_COST,
                           sweep);
}

// An external parameter, such as a threshold, may buy recall by getting smaller. Its levels are
// then reversed.
static void orient_levels(const Evaluator *eval, Sweep *sweep) {
    SweepSearch search = {eval, sweep, .split = SPLIT_SMALL};
    Evaluation first, last;
    if (evaluate(eval, &sweep->levels[0], SPLIT_SMALL, &first, &(Error){0}) != STATUS_OK ||
        !is_enough(&search, &first) ||
        !budget_affords(eval, first.split_ms * (double)sweep->count) ||
        evaluate(eval, &sweep->levels[sweep->count - 1], SPLIT_SMALL, &last, &(Error){0}) !=
            STATUS_OK)
        return;
    const bool falls =
        last.recall < first.recall ||
        (last.recall == first.recall && HOPELESS_RATIO * last.split_ms < first.split_ms);
    for (SweepLevel *low = first.level, *high = last.level; falls && low < high; low++, high--)
        SWAP(*low, *high);
}

void sweep_search(const Evaluator *eval, Sweep *sweep) {
    if (sweep->build->family->external && sweep->count > 1)
        orient_levels(eval, sweep);
    sweep->cost_ms = INFINITY;
    search_from(eval, eval->splits.first, sweep);
}

void sweep_refine(const Evaluator *eval, Sweep *sweep) {
    if (is_worth_measuring(eval, sweep, sweep->split + 1))
        search_from(eval, sweep->split + 1, sweep);
}
