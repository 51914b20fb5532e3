#include "harness/tune/whole.h"

#include "base/memory.h"
#include "harness/model/row.h"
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
    run.sample = bench_confirming(bench);
    const Status status = bench_load(bench, &dataset, settings, &run, whole->dataset, error);
    // The grid closes the file. Its own dataset has none, since rows were held out of that one.
    bench->plan->steps->cell->dataset->file = dataset.file;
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
    return worker_ask(&whole->worker, settings, bench->looks.parts[LOOK_WHOLE]);
}

static Status measure_whole(const Bench *bench, const Ladder *ladder, Whole *whole,
                            const cJSON **measurement, Error *error) {
    const Step *step = ladder->rungs[ladder->chosen].step;
    cJSON *settings = cJSON_Duplicate(step->cell->settings, true);
    json_set(settings, "mode", cJSON_CreateString("self"));
    json_set(settings, "k", cJSON_CreateNumber((double)bench->k + 1));
    cJSON_DeleteItemFromObjectCaseSensitive(settings, "batch");
    const Status status = whole->loaded ? STATUS_OK : load(bench, settings, whole, error);
    if (status == STATUS_OK) {
        *measurement = bench_record(bench, step, LOOK_WHOLE, ask(bench, ladder, settings, whole));
        tune_folder_log_progress(bench->folder);
    }
    cJSON_Delete(settings);
    return status;
}

static double bound_without_self(const Bench *bench, const cJSON *measurement, double risk) {
    double hits[MAX_K + 1];
    measurement_hits(measurement, (double)bench_confirming(bench), hits);
    hits[1] += hits[0];
    return recall_bound(hits + 1, bench->k, risk);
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
    const cJSON *measurement = tune_folder_reuse(bench->folder, step, LOOK_WHOLE);
    if (!measurement)
        TRY(measure_whole(bench, ladder, whole, &measurement, error));
    if (!row_is_ok(measurement))
        return FAIL(error, message_status(measurement), "on the whole base, %s",
                    json_text(measurement, "reason"));
    *bound = fmin(*bound, bound_without_self(bench, measurement, risk));
    ladder_check_limits(bench, measurement, LIMITS_BUILD, ladder);
    return STATUS_OK;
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
