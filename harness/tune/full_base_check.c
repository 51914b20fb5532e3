// A second test for a winner that was built without the held-out rows.
//
// Users will build it on the full base, and k-means may split that quite differently. So that very
// index is built, and asked for the neighbours of some of its own points, each not counting itself.
// Such queries are easier than unseen ones, above all for a graph, so this test can only refute
// what the unseen queries confirmed.
#include "harness/tune/search.h"

#include "base/memory.h"
#include "harness/support/console.h"
#include "harness/tune/bound.h"

#include <unistd.h>

static Status load(const Evaluator *eval, const cJSON *settings, FullBase *full, Error *error) {
    Dataset dataset = *eval->plan->steps->cell->dataset;
    dataset.shape.n += dataset.shape.queries;
    dataset.shape.queries = 0;
    dataset.description = cJSON_CreateObject();
    RunParams run = *eval->plan->config->run;
    run.sample = confirming_queries(eval);
    const Status status = evaluator_load(eval, &dataset, settings, &run, &full->dataset, error);
    // The grid closes the file. Its own dataset has none, since rows were held out of that one.
    eval->plan->steps->cell->dataset->file = dataset.file;
    cJSON_Delete(dataset.description);
    return status;
}

// Returns the worker's message, after having it build the index if it does not hold that yet.
static cJSON *ask(const Evaluator *eval, const Sweep *sweep, const cJSON *settings,
                  FullBase *full) {
    if (full->built != sweep->build || !full->worker.running) {
        worker_finish(&full->worker);
        full->built = sweep->build;
        cJSON *failure =
            evaluator_start_worker(eval, sweep->build, full->dataset, INFINITY, &full->worker);
        if (failure)
            return failure;
    }
    return worker_ask(&full->worker, settings, eval->splits.ranges[SPLIT_FULL_BASE]);
}

static Status measure(const Evaluator *eval, const Sweep *sweep, FullBase *full,
                      const cJSON **measurement, Error *error) {
    const Step *step = chosen_level(sweep)->step;
    cJSON *settings = cJSON_Duplicate(step->cell->settings, true);
    json_set(settings, "mode", cJSON_CreateString("self"));
    json_set(settings, "k", cJSON_CreateNumber((double)eval->k + 1));
    cJSON_DeleteItemFromObjectCaseSensitive(settings, "batch");
    const Status status = full->dataset >= 0 ? STATUS_OK : load(eval, settings, full, error);
    if (status == STATUS_OK) {
        *measurement =
            evaluator_record(eval, step, SPLIT_FULL_BASE, ask(eval, sweep, settings, full));
        tune_folder_log_progress(eval->folder);
    }
    cJSON_Delete(settings);
    return status;
}

// Each query was asked for k + 1 neighbours, and one of those that it found is the point itself.
static double bound_without_self(const Evaluator *eval, const cJSON *measurement, double risk) {
    double hits[MAX_K + 1];
    measurement_hits(measurement, (double)confirming_queries(eval), hits);
    hits[1] += hits[0];
    return recall_bound(hits + 1, eval->k, risk);
}

Status full_base_check(const Evaluator *eval, Sweep *sweep, double risk, FullBase *full,
                       double *bound, Error *error) {
    if (!needs_full_base_check(eval, sweep->build))
        return STATUS_OK;
    const Step *step = chosen_level(sweep)->step;
    if (2 * (double)step->memory / eval->share > (double)memory_limit()) {
        console_warn("there is no memory to check the winner on the whole base too");
        return STATUS_OK;
    }
    const cJSON *measurement = tune_folder_reuse(eval->folder, step, SPLIT_FULL_BASE);
    if (!measurement)
        TRY(measure(eval, sweep, full, &measurement, error));
    if (!row_is_ok(measurement))
        return FAIL(error, message_status(measurement), "on the whole base, %s",
                    json_text(measurement, "reason"));
    *bound = fmin(*bound, bound_without_self(eval, measurement, risk));
    sweep_check_limits(eval, measurement, LIMITS_BUILD, sweep);
    return STATUS_OK;
}

void full_base_close(FullBase *full) {
    worker_finish(&full->worker);
    if (full->dataset >= 0)
        close(full->dataset);
}

// Spells out the defaults that follow the number of points, which the held-out rows would change.
cJSON *full_base_method(const Evaluator *eval, const Sweep *sweep) {
    const Cell *cell = chosen_level(sweep)->step->cell;
    const ParamTable *table = cell->method->kind.params;
    cJSON *method = cell_as_method(cell);
    for (size_t i = 0; i < table->count && needs_full_base_check(eval, sweep->build); i++)
        if (table->params[i].automatic && table->params[i].stage == STAGE_BUILD)
            settings_copy(cell->settings, &(ParamTable){&table->params[i], 1, 0}, method);
    return method;
}
