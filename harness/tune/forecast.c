// What the indices' cost models expect of families and builds before they are measured. A forecast
// only orders the search, and keeps a budget from being spent on a build that cannot finish in it.
#include "harness/tune/search.h"

#include "harness/reproduce/estimate.h"

// The time of one unit of work: on a fast machine, which stands in where none is measured, and on a
// very slow one.
#define NOMINAL_UNIT_S 1e-11
#define SLOW_UNIT_S 2e-9

// Measuring the machine takes a third of a second, which a shorter budget cannot spare.
enum { LEAST_MS_TO_PROBE = 3000 };

// A build that was stopped is taken to have got this far.
#define STOPPED_AT 0.5

// Nothing is known of an external index, but it is given in the hope of beating exact search.
#define EXTERNAL_SHARE_OF_EXACT 0.1

// The first level with the effort that typical data needs for the goal's recall.
static const Step *likely_step(const Evaluator *eval, const Sweep *sweep) {
    const IndexType *type = sweep->build->family->type;
    if (!type->effort || !type->tuning.likely_effort)
        return sweep->levels[sweep->count / 2].step;
    const double effort = type->tuning.likely_effort(-log10(1 - eval->goal->recall), eval->k);
    const SweepLevel *level = sweep->levels;
    while (level + 1 < sweep->levels + sweep->count &&
           json_number(level->step->cell->settings, type->effort) < effort)
        level++;
    return level->step;
}

// Its `answer` is the work of one query, in the goal's batches.
static Cost likely_work(const Evaluator *eval, const Build *build) {
    const Step *step = likely_step(eval, build->sweeps);
    DataShape shape = step->cell->dataset->shape;
    shape.k = eval->k;
    void *params = settings_to_struct(step->cell->settings, &build->family->type->params);
    const Work work = index_work(build->family->type, params, &shape, NULL);
    free(params);
    const double n = (double)shape.n;
    Cost cost = estimate_step_cost(eval->plan->config, step);
    cost.answer *= work_batch_slowdown(&work, eval->splits.batch) / (double)shape.queries;
    cost.build += work_of_pairs(WORK_PAIRS_PER_READ * n, shape.dim); // any build reads the base
    if (build->family->external) {
        cost.answer *= EXTERNAL_SHARE_OF_EXACT;
        cost.build += work_of_pairs(sqrt(n) * n, shape.dim);
    }
    return cost;
}

// The machine is measured only if a slow one could fail to make the largest build within the
// budget.
static double unit_seconds(const Evaluator *eval) {
    double most_work = 0, unit_s = NOMINAL_UNIT_S;
    for (size_t i = 0; i < eval->candidates->build_count; i++)
        most_work = fmax(most_work, likely_work(eval, &eval->candidates->builds[i]).build);
    const double left_ms = budget_left_ms(eval);
    const bool measured = left_ms > LEAST_MS_TO_PROBE && 1e3 * SLOW_UNIT_S * most_work > left_ms &&
                          estimate_probe(&eval->plan->cpu, &unit_s, &(Error){0}) == STATUS_OK;
    return measured ? unit_s : NOMINAL_UNIT_S;
}

void forecast_candidates(const Evaluator *eval) {
    const Candidates *all = eval->candidates;
    const double unit_s = unit_seconds(eval);
    for (Build *build = all->builds; build < all->builds + all->build_count; build++) {
        build->likely_ms = 1e3 * unit_s * likely_work(eval, build).build;
        // A build has to leave time for its searches, and for a second build on the full base.
        build->budget_share = needs_full_base_check(eval, build) ? 0.4 : 0.75;
    }
    for (Family *family = all->families; family < all->families + all->family_count; family++) {
        const Cost work = likely_work(eval, explore_middle_build(family));
        family->likely_cost = goal_cost_ms(eval->goal, work.build, work.answer);
    }
}

void forecast_correct(const Build *build) {
    const double taken_ms = fmax(build->build_ms, build->stopped_after_ms / STOPPED_AT);
    const double factor = taken_ms / build->likely_ms;
    for (size_t i = 0; i < build->family->count && factor > 0; i++)
        build->family->builds[i]->likely_ms *= factor;
}
