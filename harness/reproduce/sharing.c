#include "harness/reproduce/sharing.h"

#include "base/files.h"
#include "harness/run/row.h"
#include "harness/support/console.h"

static Status read_marked(const char *folder, bool ok_only, Results *pool, Error *error) {
    Results results = {0};
    const Status status = results_read(folder, &results, error);
    for (size_t i = 0; i < results.count && status == STATUS_OK; i++) {
        if (ok_only && !row_is_ok(results.rows[i]))
            continue;
        cJSON *row = cJSON_Duplicate(results.rows[i], true);
        if (!json_get(row, SHARED_FROM))
            cJSON_AddStringToObject(row, SHARED_FROM, path_name(folder));
        APPEND(pool->rows, pool->count, row);
    }
    results_destroy(&results);
    return status;
}

Status sharing_offer(const char *folder, Results *pool, Error *error) {
    return read_marked(folder, true, pool, error);
}

cJSON *sharing_expected_row(const Plan *plan, const Step *step) {
    cJSON *row = row_create(plan, step, NULL);
    const DataShape *shape = &step->cell->dataset->shape;
    const size_t sample = plan->config->run->sample;
    json_add_size(json_get(row, "metrics"), "scored_queries",
                  json_text_is(row, "mode", "query") ? shape->queries
                  : sample > 0                       ? min_size(sample, shape->n)
                                                     : shape->n);
    return row;
}

// A generator's parameters fix its data, so rows are matched without making it for a fingerprint.
static bool same_cell(const cJSON *a, const cJSON *b) {
    static const char *const method[] = {"suite", "type", "mode", "k", "params", NULL};
    static const char *const data[] = {"name", "generator", "metric", "params", NULL};
    static const char *const machine[] = {"version",
                                          "cpu",
                                          "isa",
                                          "threads",
                                          "opencl_device",
                                          "opencl_platform",
                                          "opencl_driver",
                                          "opencl_members",
                                          NULL};
    return json_agree_in(a, b, method) &&
           json_agree_in(json_get(a, "dataset"), json_get(b, "dataset"), data) &&
           json_agree_in(json_get(a, "environment"), json_get(b, "environment"), machine);
}

// A pool's row that is not ok comes from the current run, so its sample is the expected one.
const cJSON *sharing_find(const Results *pool, const cJSON *expected) {
    for (size_t i = 0; i < pool->count; i++) {
        const cJSON *row = pool->rows[i];
        if (same_cell(row, expected) &&
            (json_get(row, "reason") ||
             json_agree(json_get(row, "metrics"), json_get(expected, "metrics"), "scored_queries")))
            return row;
    }
    return NULL;
}

// Saves the pool's measurement of this step, if it has one, under this table's key, labels and
// title.
static Status copy_row(Run *run, const Step *step, const Results *pool, const cJSON **source,
                       Error *error) {
    static const char *const own[] = {"method", "device", "key",  "build",
                                      "series", "swept",  "title"};
    cJSON *expected = sharing_expected_row(&run->plan, step);
    *source = sharing_find(pool, expected);
    cJSON *row = cJSON_Duplicate(*source, true);
    for (size_t i = 0; row && i < COUNT_OF(own); i++) {
        if (json_get(expected, own[i]))
            json_set_copy(row, own[i], json_get(expected, own[i]));
        else
            cJSON_DeleteItemFromObjectCaseSensitive(row, own[i]);
    }
    if (row)
        console_note("%s: taken from %s", json_text(row, "method"), json_text(row, SHARED_FROM));
    const Status status = row ? run_folder_save(&run->folder, row, error) : STATUS_OK;
    cJSON_Delete(row);
    cJSON_Delete(expected);
    return status;
}

static Status copy_rows(Run *run, const Results *pool, Error *error) {
    for (Step *step = run->plan.steps; step < run->plan.steps + run->plan.count; step++) {
        const cJSON *source = NULL;
        if (!step->finished_on && !step->refusal)
            TRY(copy_row(run, step, pool, &source, error));
        if (source)
            step->finished_on = row_fingerprint(source);
    }
    return STATUS_OK;
}

// The steps for the runner: of equal cells, only the first. Finished steps come along to have their
// fingerprints checked, unless that alone would make the data.
static Plan distinct_steps(const Plan *plan, bool *is_duplicate) {
    bool measures = false;
    Results seen = {0};
    for (size_t i = 0; i < plan->count; i++) {
        const Step *step = &plan->steps[i];
        if (step->refusal)
            continue;
        cJSON *expected = sharing_expected_row(plan, step);
        is_duplicate[i] = !step->finished_on && sharing_find(&seen, expected);
        measures |= !step->finished_on && !is_duplicate[i];
        APPEND(seen.rows, seen.count, expected);
    }
    results_destroy(&seen);
    Plan part = *plan;
    part.steps = NULL;
    part.count = 0;
    for (size_t i = 0; i < plan->count; i++)
        if (!is_duplicate[i] && (measures || !plan->steps[i].finished_on))
            APPEND(part.steps, part.count, plan->steps[i]);
    return part;
}

// Whatever became of the first of two equal cells, failure included, goes for the second.
static Status copy_duplicates(Run *run, const bool *is_duplicate, Error *error) {
    Results own = {0};
    Status status = STATUS_OK;
    for (size_t i = 0; i < run->plan.count && status == STATUS_OK; i++) {
        if (is_duplicate[i] && own.count == 0)
            status = read_marked(run->folder.path, false, &own, error);
        if (is_duplicate[i] && status == STATUS_OK)
            status = copy_row(run, &run->plan.steps[i], &own, &(const cJSON *){0}, error);
    }
    results_destroy(&own);
    return status;
}

Status sharing_run(Run *run, const Results *pool, Error *error) {
    TRY(copy_rows(run, pool, error));
    bool *is_duplicate = must_allocate(run->plan.count, sizeof *is_duplicate);
    const Plan part = distinct_steps(&run->plan, is_duplicate);
    Status status = part.count > 0 ? runner_run(&part, &run->folder, error) : STATUS_OK;
    if (status == STATUS_OK)
        status = copy_duplicates(run, is_duplicate, error);
    free(part.steps);
    free(is_duplicate);
    return status;
}
