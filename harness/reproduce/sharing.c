#include "harness/reproduce/sharing.h"

#include "base/files.h"
#include "harness/run/row.h"
#include "harness/support/console.h"

#include <string.h>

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
                  strcmp(json_text(row, "mode"), "query") == 0 ? shape->queries
                  : sample > 0                                 ? min_size(sample, shape->n)
                                                               : shape->n);
    return row;
}

// Each list of names ends with NULL. Two missing members agree.
static bool agree(const cJSON *a, const cJSON *b, const char *const *names) {
    for (; *names; names++)
        if ((json_get(a, *names) || json_get(b, *names)) &&
            !cJSON_Compare(json_get(a, *names), json_get(b, *names), true))
            return false;
    return true;
}

// A generator's parameters fix its data, so no fingerprint is needed, and so no data.
static bool same_cell(const cJSON *a, const cJSON *b) {
    static const char *const method[] = {"suite", "type", "mode", "k", "params", NULL};
    static const char *const data[] = {"name", "generator", "metric", "params", NULL};
    static const char *const machine[] = {
        "version",         "cpu",           "isa", "threads", "opencl_device",
        "opencl_platform", "opencl_driver", NULL};
    return agree(a, b, method) && agree(json_get(a, "dataset"), json_get(b, "dataset"), data) &&
           agree(json_get(a, "environment"), json_get(b, "environment"), machine);
}

// Only a row of the run in hand is in a pool without being ok, and it has the same sample.
const cJSON *sharing_find(const Results *pool, const cJSON *expected) {
    static const char *const sample[] = {"scored_queries", NULL};
    for (size_t i = 0; i < pool->count; i++) {
        const cJSON *row = pool->rows[i];
        if (same_cell(row, expected) &&
            (json_get(row, "reason") ||
             agree(json_get(row, "metrics"), json_get(expected, "metrics"), sample)))
            return row;
    }
    return NULL;
}

// The measurement is the source's, and the key, labels and title are this table's.
static Status save_copy(RunFolder *folder, const cJSON *source, const cJSON *expected,
                        Error *error) {
    static const char *const own[] = {"method", "device", "key",  "build",
                                      "series", "swept",  "title"};
    cJSON *row = cJSON_Duplicate(source, true);
    for (size_t i = 0; i < COUNT_OF(own); i++) {
        if (json_get(expected, own[i]))
            json_set(row, own[i], cJSON_Duplicate(json_get(expected, own[i]), true));
        else
            cJSON_DeleteItemFromObjectCaseSensitive(row, own[i]);
    }
    console_note("%s: taken from %s", json_text(row, "method"), json_text(row, SHARED_FROM));
    const Status status = run_folder_save(folder, row, error);
    cJSON_Delete(row);
    return status;
}

static Status copy_rows(Run *run, const Results *pool, Error *error) {
    Status status = STATUS_OK;
    for (size_t i = 0; i < run->plan.count && status == STATUS_OK; i++) {
        Step *step = &run->plan.steps[i];
        if (step->finished_on || step->refusal)
            continue;
        cJSON *expected = sharing_expected_row(&run->plan, step);
        const cJSON *source = sharing_find(pool, expected);
        if (source) {
            status = save_copy(&run->folder, source, expected, error);
            step->finished_on = json_text(json_get(source, "dataset"), "fingerprint");
        }
        cJSON_Delete(expected);
    }
    return status;
}

// The steps for the runner: of equal cells, only the first. Finished steps come along to have their
// fingerprints checked, unless that alone would make the data.
static Plan distinct_steps(const Plan *plan, bool *is_twin) {
    bool measures = false;
    Results seen = {0};
    for (size_t i = 0; i < plan->count; i++) {
        const Step *step = &plan->steps[i];
        if (step->refusal)
            continue;
        cJSON *expected = sharing_expected_row(plan, step);
        is_twin[i] = !step->finished_on && sharing_find(&seen, expected);
        measures |= !step->finished_on && !is_twin[i];
        APPEND(seen.rows, seen.count, expected);
    }
    results_destroy(&seen);
    Plan part = *plan;
    part.steps = NULL;
    part.count = 0;
    for (size_t i = 0; i < plan->count; i++)
        if (!is_twin[i] && (measures || !plan->steps[i].finished_on))
            APPEND(part.steps, part.count, plan->steps[i]);
    return part;
}

// Whatever became of the first of two equal cells, failure included, goes for the second.
static Status copy_twins(Run *run, const bool *is_twin, Error *error) {
    Results own = {0};
    Status status = STATUS_OK;
    for (size_t i = 0; i < run->plan.count && status == STATUS_OK; i++) {
        if (is_twin[i] && own.count == 0)
            status = read_marked(run->folder.path, false, &own, error);
        if (!is_twin[i] || status != STATUS_OK)
            continue;
        cJSON *expected = sharing_expected_row(&run->plan, &run->plan.steps[i]);
        const cJSON *source = sharing_find(&own, expected);
        if (source)
            status = save_copy(&run->folder, source, expected, error);
        cJSON_Delete(expected);
    }
    results_destroy(&own);
    return status;
}

Status sharing_run(Run *run, const Results *pool, Error *error) {
    TRY(copy_rows(run, pool, error));
    bool *is_twin = must_allocate(run->plan.count, sizeof *is_twin);
    const Plan part = distinct_steps(&run->plan, is_twin);
    Status status = part.count > 0 ? runner_run(&part, &run->folder, error) : STATUS_OK;
    if (status == STATUS_OK)
        status = copy_twins(run, is_twin, error);
    free(part.steps);
    free(is_twin);
    return status;
}
