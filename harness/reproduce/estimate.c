#include "harness/reproduce/estimate.h"

#include "base/clock.h"
#include "base/random.h"
#include "harness/reproduce/sharing.h"
#include "harness/run/measure.h"
#include "harness/suites/ann/ann.h"

#include <math.h>

static const double GPU_FACTOR = 0.1;            // a guess for any GPU, which is not probed
static const double WORKER_S = 0.3, TABLE_S = 2; // starting a build, and drawing the plots

enum { PROBE_POINTS = 50000, PROBE_QUERIES = 1200, PROBE_DIM = 32, PROBE_K = 15, PROBE_MS = 300 };

Status estimate_probe(const Device *cpu, double *unit_s, Error *error) {
    Matrix base = {0};
    Neighbours found = {0};
    Status status;
    TRY_OR_DONE(matrix_create(PROBE_POINTS, PROBE_DIM, &base, error));
    TRY_OR_DONE(neighbours_create(PROBE_QUERIES, PROBE_K, &found, error));
    Random random = random_stream(0, "probe", 0);
    for (size_t i = 0; i < base.rows * base.dim; i++)
        base.values[i] = (float)random_normal(&random);
    const Matrix queries = matrix_slice(&base, 0, PROBE_QUERIES);
    double best_ms = INFINITY;
    for (const double end = clock_ms() + PROBE_MS; isinf(best_ms) || clock_ms() < end;) {
        const double start = clock_ms();
        TRY_OR_DONE(exact_search(&(IndexInput){cpu, vectors_of(&base), .metric = METRIC_EUCLIDEAN},
                                 &queries, &found, error));
        best_ms = fmin(best_ms, clock_ms() - start);
    }
    *unit_s = best_ms / 1e3 / work_of_pairs((double)PROBE_QUERIES * PROBE_POINTS, PROBE_DIM);
done:
    neighbours_destroy(&found);
    matrix_destroy(&base);
    return status;
}

Cost estimate_step_cost(const Config *config, const Step *step) {
    const Cell *cell = step->cell;
    Cost cost = config->suite->cost(
        cell->dataset, &(Task){cell->method->kind, cell->settings, .run = config->run});
    if (step->opencl) {
        const double factor =
            json_is_true(step->opencl, "opencl_gpu") ? GPU_FACTOR : cost.opencl_factor;
        cost.build *= factor;
        cost.answer *= factor;
    }
    return cost;
}

// The truth is found once for the queries and once for the points, unless the cache has it.
static bool needs_truth(const cJSON *row, const Results *counted) {
    const bool of_queries = json_text_is(row, "mode", "query");
    for (size_t i = 0; i < counted->count; i++)
        if (of_queries == json_text_is(counted->rows[i], "mode", "query") &&
            cJSON_Compare(json_get(row, "dataset"), json_get(counted->rows[i], "dataset"), true))
            return false;
    return true;
}

double estimate_seconds(const Plan *plan, double unit_s, Results *counted) {
    const size_t repeats = plan->config->run->repeats;
    const Cell *last = NULL;
    double seconds = TABLE_S;
    for (const Step *step = plan->steps; step < plan->steps + plan->count; step++) {
        cJSON *row = sharing_expected_row(plan, step);
        if (step->refusal || sharing_find(counted, row)) {
            cJSON_Delete(row);
            continue;
        }
        const Cost cost = estimate_step_cost(plan->config, step);
        if (!last || last->dataset != step->cell->dataset)
            seconds += unit_s * cost.load;
        // On OpenCL, the first build and the first search wait for a compiler and do not count.
        if (!last || last->build != step->cell->build)
            seconds += WORKER_S + measure_total_ms(1e3 * unit_s * cost.build, repeats) / 1e3 +
                       (step->opencl ? unit_s * (cost.build + cost.answer) : 0);
        seconds += (needs_truth(row, counted) ? unit_s * cost.truth : 0) +
                   measure_total_ms(1e3 * unit_s * cost.answer, repeats) / 1e3;
        last = step->cell;
        APPEND(counted->rows, counted->count, row);
    }
    return seconds;
}
