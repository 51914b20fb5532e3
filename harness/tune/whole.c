#include "harness/tune/whole.h"

#include "base/memory.h"
#include "harness/report/results.h"
#include "harness/support/console.h"
#include "harness/tune/bound.h"
#include "harness/tune/climb.h"

#include <math.h>
#include <unistd.h>

static Status load(const Bench *bench, const cJSON *settings, Whole *whole, Error *error) {
    TRY(memory_file_create(&whole->dataset, error));
    whole->loaded = true;
    Dataset dataset = *bench->plan->steps->cell->dataset;
    dataset.shape.n += dataset.shape.queries;
    dataset.shape.queries = 0;
    dataset.description = cJSON_CreateObject();
    RunParams run = *bench->plan->config->run;
    run.sample = bench->parts[LOOK_CONFIRM].count;
    const Status status = bench_load(bench, &dataset, settings, &run, whole->dataset, error);
    cJSON_Delete(dataset.description);
    return status;
}

// A worker's message.
static cJSON *ask(const Bench *bench, const Ladder *ladder, const cJSON *settings, Whole *whole) {
    if (whole->built != ladder->build || !whole->worker.running) {
        worker_finish(&whole->worker);
        whole->built = ladder->build;
        cJSON *failure =
            bench_start_worker(bench, ladder->build, whole->dataset, INFINITY, &whole->worker);
        if (failure)
            return failure;
    }
    const size_t count = bench->parts[LOOK_CONFIRM].count;
    return worker_ask(&whole->worker, settings, (Part){0, count, count});
}

static double bound_without_self(const cJSON *outcome, size_t k, double risk) {
    double hits[MAX_K + 1] = {0};
    size_t found = 0;
    for (const cJSON *count = json_get(outcome, "hits")->child; count; count = count->next, found++)
        hits[found - (found > 0)] += count->valuedouble;
    return recall_bound(hits, k, risk);
}

Status whole_check(const Bench *bench, Ladder *ladder, double risk, Whole *whole, double *bound,
                   Error *error) {
    if (!bench_checks_whole(bench, ladder))
        return STATUS_OK;
    const Step *step = ladder->rungs[ladder->chosen].step;
    if (2 * (double)step->memory / bench->share > (double)memory_limit()) {
        console_warn("there is no memory to check the winner on the whole base too");
        return STATUS_OK;
    }
    cJSON *settings = cJSON_Duplicate(step->cell->settings, true), *outcome = NULL;
    json_set(settings, "mode", cJSON_CreateString("self"));
    json_set(settings, "k", cJSON_CreateNumber((double)bench->k + 1));
    cJSON_DeleteItemFromObjectCaseSensitive(settings, "batch");
    Status status = whole->loaded ? STATUS_OK : load(bench, settings, whole, error);
    if (status == STATUS_OK) {
        outcome = ask(bench, ladder, settings, whole);
        status = message_status(outcome);
        error_set(error, "on the whole base, %s", json_text(outcome, "reason"));
    }
    if (status == STATUS_OK) {
        *bound = fmin(*bound, bound_without_self(outcome, bench->k, risk));
        const Reading built = {.build_ms = row_metric(outcome, "build_ms"),
                               .size_mb = row_metric(outcome, "size_mb")};
        ladder_check_limits(bench->goal, &built, ladder);
    }
    cJSON_Delete(outcome);
    cJSON_Delete(settings);
    return status;
}

void whole_close(Whole *whole) {
    worker_finish(&whole->worker);
    if (whole->loaded)
        close(whole->dataset);
}

// A default that follows the number of points would change with the held-out rows.
cJSON *whole_method(const Bench *bench, const Ladder *ladder) {
    const Cell *cell = ladder->rungs[ladder->chosen].step->cell;
    const ParamTable *table = cell->method->kind.params;
    cJSON *method = cell_as_method(cell);
    for (size_t i = 0; i < table->count && bench_checks_whole(bench, ladder); i++)
        if (table->params[i].automatic && table->params[i].stage == STAGE_BUILD)
            settings_copy(cell->settings, &(ParamTable){&table->params[i], 1, 0}, method);
    return method;
}
