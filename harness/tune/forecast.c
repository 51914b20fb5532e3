#include "harness/tune/forecast.h"

#include "harness/reproduce/estimate.h"
#include "harness/suites/ann/ann.h"
#include "harness/tune/budget.h"
#include "harness/tune/explore.h"

#include <math.h>

// The time to scan one value: on a fast machine, which stands in where none is measured, and on a
// very slow one.
#define NOMINAL_UNIT_S 1e-11
#define SLOW_UNIT_S 2e-9

// Measuring the machine takes a third of a second, which a shorter budget cannot spare.
enum { LEAST_MS_TO_PROBE = 3000 };

// Fetching a vector from memory costs as much as this many comparisons with it. The queries of one
// call share that cost.
enum { FETCH_COST = 16 };

// A build that was stopped is taken to have got this far.
#define STOPPED_AT 0.5

// Nothing is known of an external index, but it is given in the hope of beating exact search.
#define EXTERNAL_SHARE_OF_EXACT 0.1

static double lists_visited(const cJSON *settings) {
    return fmax(json_number(settings, "nprobe"), 1 + json_number(settings, "related"));
}

// On typical data, each further 9 in the recall takes four times the lists, or thrice the beam.
static const Step *likely_step(const Bench *bench, const Ladder *ladder) {
    const double nines = -log10(1 - bench->goal->recall);
    const Rung *rung = ladder->rungs;
    while (rung + 1 < ladder->rungs + ladder->count &&
           (lists_visited(rung->step->cell->settings) < pow(4, nines) ||
            json_number(rung->step->cell->settings, "beam_width") <
                (double)bench->k + 5 * pow(3, nines)))
        rung++;
    return rung->step;
}

// The model is of all queries at once. In smaller batches a scan is slower, and a graph is not.
static double slowdown_in_batches(const Looks *looks, const cJSON *settings) {
    if (looks->batch == 0 || json_get(settings, "beam_width"))
        return 1;
    const double lists = fmax(json_number(settings, "nlist"), json_number(settings, "clusters"));
    const double scanned = isnan(lists) ? 1 : lists_visited(settings) / lists;
    return 1 + FETCH_COST / fmax(1, (double)looks->batch * scanned);
}

// Its `answer` is the work of one query.
static Cost likely_work(const Bench *bench, const Build *build) {
    const Step *step = likely_step(bench, build->ladders);
    const DataShape *shape = &step->cell->dataset->shape;
    Cost cost = estimate_step_cost(bench->plan->config, step);
    cost.answer *=
        slowdown_in_batches(&bench->looks, step->cell->settings) / (double)shape->queries;
    cost.build += ann_scan_work(shape->dim, FETCH_COST, (double)shape->n);
    if (!step->cell->method->kind.method->in_process) {
        cost.answer *= EXTERNAL_SHARE_OF_EXACT;
        cost.build += ann_scan_work(shape->dim, sqrt((double)shape->n), (double)shape->n);
    }
    return cost;
}

// The machine is measured only if a slow one could fail to make some build within the budget.
static double unit_seconds(const Bench *bench, const Field *field) {
    double most_work = 0, unit_s = NOMINAL_UNIT_S;
    for (size_t i = 0; i < field->build_count; i++)
        most_work = fmax(most_work, likely_work(bench, &field->builds[i]).build);
    const double left_ms = budget_left_ms(bench);
    const bool measured = left_ms > LEAST_MS_TO_PROBE && 1e3 * SLOW_UNIT_S * most_work > left_ms &&
                          estimate_probe(&bench->plan->cpu, &unit_s, &(Error){0}) == STATUS_OK;
    return measured ? unit_s : NOMINAL_UNIT_S;
}

void forecast_field(const Bench *bench, Field *field) {
    const double unit_s = unit_seconds(bench, field);
    for (Build *build = field->builds; build < field->builds + field->build_count; build++) {
        build->likely_ms = 1e3 * unit_s * likely_work(bench, build).build;
        // A build leaves time for its searches, and for its twin on the whole base.
        build->budget_share = bench_checks_whole(bench, build->ladders) ? 0.4 : 0.75;
    }
    for (size_t i = 0; i < field->family_count; i++) {
        const Cost work = likely_work(bench, explore_middle_build(&field->families[i]));
        field->families[i].likely_cost = goal_cost_ms(bench->goal, work.build, work.answer);
    }
}

void forecast_correct(const Build *build) {
    const double taken_ms = fmax(build->build_ms, build->stopped_after_ms / STOPPED_AT);
    const double factor = taken_ms / build->likely_ms;
    for (size_t i = 0; i < build->family->count && factor > 0; i++)
        build->family->builds[i]->likely_ms *= factor;
}
