// One dataset at a time, and one worker for each build. Only this process writes rows.
#include "harness/run/runner.h"

#include "base/clock.h"
#include "harness/run/protocol.h"
#include "harness/run/row.h"
#include "harness/support/console.h"
#include "harness/support/interrupt.h"

#include <malloc.h>
#include <string.h>
#include <unistd.h>

typedef struct {
    const Plan *plan;
    RunFolder *folder;
    int dataset;
    double last_row_ms;
} Runner;

// Consecutive steps.
typedef struct {
    const Step *first, *end;
} Steps;

static Status save(Runner *runner, const Step *step, const cJSON *outcome, Error *error) {
    cJSON *row = row_create(runner->plan, step, outcome);
    const Status status = run_folder_save(runner->folder, row, error);
    if (message_status(row) == STATUS_OK)
        progress_step("%s: done in %.1f s", json_text(row, "method"),
                      (clock_ms() - runner->last_row_ms) / 1e3);
    else
        progress_step("%s: %s: %s", json_text(row, "method"), json_text(row, "status"),
                      json_text(row, "reason"));
    runner->last_row_ms = clock_ms();
    cJSON_Delete(row);
    return status;
}

static void announce(const Runner *runner, const Step *step, LabelPart part) {
    char *label = row_label(runner->plan, step, part);
    progress_doing(label);
    free(label);
}

static cJSON *start_build(const Runner *runner, const Step *step, Worker *worker) {
    announce(runner, step, LABEL_BUILD);
    cJSON *job = plan_job(runner->plan, step->cell);
    cJSON *failure =
        worker_build(job, runner->dataset, runner->plan->config->run->timeout_s, worker);
    cJSON_Delete(job);
    if (failure && message_status(failure) == STATUS_FAILED)
        interrupt_await();
    return failure;
}

// After a cell that failed, the next one starts another worker. `build_failure` is NULL, or a new
// message that says why these steps cannot be built at all.
static Status run_build(Runner *runner, Steps steps, cJSON *build_failure, Error *error) {
    Worker worker = {0};
    Status status = STATUS_OK;
    for (const Step *step = steps.first; step < steps.end && status == STATUS_OK; step++) {
        if (step->finished_on)
            continue;
        if (!step->refusal && !worker.running && !build_failure)
            build_failure = start_build(runner, step, &worker);
        if (step->refusal || build_failure) {
            status = save(runner, step, step->refusal ? step->refusal : build_failure, error);
            continue;
        }
        announce(runner, step, LABEL_WHOLE);
        cJSON *outcome = worker_ask(&worker, step->cell->settings, (QueryRange){0});
        if (message_status(outcome) == STATUS_FAILED)
            interrupt_await();
        status = save(runner, step, outcome, error);
        cJSON_Delete(outcome);
    }
    worker_finish(&worker);
    cJSON_Delete(build_failure);
    return status;
}

// Loads nothing if all steps are refused, as they are when the data does not fit in memory.
static Status load_dataset(Runner *runner, Steps steps, Error *error) {
    const Config *config = runner->plan->config;
    cJSON *questions = cJSON_CreateArray();
    bool wanted = false;
    for (const Step *step = steps.first; step < steps.end; step++) {
        wanted |= !step->refusal;
        if (!step->finished_on && !step->refusal)
            questions_add(config->suite, step->cell->settings, questions);
    }
    progress_doing("loading data");
    const Status status =
        wanted ? config->suite->load(steps.first->cell->dataset, questions, config->run,
                                     &runner->plan->cpu, runner->dataset, error)
               : STATUS_OK;
    cJSON_Delete(questions);
    malloc_trim(0); // the workers need what loading has freed
    runner->last_row_ms = clock_ms();
    return status;
}

static Status check_unchanged(const Runner *runner, Steps steps, Error *error) {
    const cJSON *description = steps.first->cell->dataset->description;
    const char *fingerprint = json_text(description, "fingerprint");
    for (const Step *step = steps.first; step < steps.end && *fingerprint; step++)
        if (step->finished_on && strcmp(step->finished_on, fingerprint) != 0)
            return FAIL(error, STATUS_BAD_INPUT,
                        "the dataset %s has changed since the rows in %s were measured; restore "
                        "it, or choose another --out",
                        json_text(description, "name"), runner->folder->path);
    return STATUS_OK;
}

static Status run_dataset(Runner *runner, Steps steps, Error *error) {
    const Status loaded = load_dataset(runner, steps, error);
    if (loaded == STATUS_BAD_INPUT)
        return loaded;
    if (loaded != STATUS_OK)
        return run_build(runner, steps, message_create(STATUS_FAILED, error), error);
    TRY(check_unchanged(runner, steps, error));
    for (Steps build = {steps.first, steps.first}; build.first < steps.end;
         build.first = build.end) {
        while (build.end < steps.end && build.end->cell->build == build.first->cell->build)
            build.end++;
        TRY(run_build(runner, build, NULL, error));
    }
    return STATUS_OK;
}

Status runner_run(const Plan *plan, RunFolder *folder, Error *error) {
    size_t unfinished = 0;
    for (size_t i = 0; i < plan->count; i++)
        unfinished += !plan->steps[i].finished_on;
    if (folder->resumed)
        console_note("Resuming %s: %zu of %zu rows are left", folder->path, unfinished,
                     plan->count);
    interrupt_mention(folder->path);
    progress_start(unfinished);

    Status status = STATUS_OK;
    const Step *end = plan->steps + plan->count;
    for (Steps steps = {plan->steps, plan->steps}; steps.first < end && status == STATUS_OK;
         steps.first = steps.end) {
        while (steps.end < end && steps.end->cell->dataset == steps.first->cell->dataset)
            steps.end++;
        Runner runner = {.plan = plan, .folder = folder};
        status = memory_file_create(&runner.dataset, error);
        if (status == STATUS_OK) {
            status = run_dataset(&runner, steps, error);
            close(runner.dataset);
            mapped_file_close(&steps.first->cell->dataset->file);
        }
    }
    progress_end();
    return status;
}

Status run_prepare(const char *path, const Overrides *overrides, Shard shard, Run *run,
                   Error *error) {
    *run = (Run){0};
    TRY(config_load(path, overrides, &run->config, error));
    TRY(grid_expand(&run->config, &run->grid, error));
    cJSON *description = shard.count > 0 ? shard_select(shard, &run->grid) : NULL;
    const Status status = plan_create(&run->grid, &run->plan, error);
    run->plan.shard = description;
    return status;
}

void run_destroy(Run *run) {
    run_folder_close(&run->folder);
    plan_destroy(&run->plan);
    grid_destroy(&run->grid);
    config_destroy(&run->config);
}
