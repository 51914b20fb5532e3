#include "harness/gate/summary.h"

#include "base/draft.h"
#include "harness/compare/steady.h"
#include "harness/config/floors.h"
#include "harness/config/optional.h"
#include "harness/model/noise.h"
#include "harness/run/measure.h"
#include "harness/run/protocol.h"
#include "harness/run/row.h"

static const char *const side_folders[SIDE_COUNT] = {"baseline", "candidate"};

// Sets one metric of `row` from the samples that are ok, and lists them in `lists` if it is given.
static void set_median(cJSON *row, const char *metric, const Results *samples, cJSON *lists) {
    double *values = must_allocate(samples->count, sizeof *values);
    size_t count = 0;
    for (size_t i = 0; i < samples->count; i++) {
        const cJSON *value = json_get(json_get(samples->rows[i], "metrics"), metric);
        if (cJSON_IsNumber(value))
            values[count++] = value->valuedouble;
    }
    if (count > 0 && lists)
        json_set(lists, metric, cJSON_CreateDoubleArray(values, (int)count));
    if (count > 0)
        json_set(json_get(row, "metrics"), metric,
                 cJSON_CreateNumber(samples_median(values, count)));
    free(values);
}

static cJSON *summarise_row(const Trials *trials, const Side *side, size_t index) {
    const Results *samples = &side->samples[index];
    if (samples->count == 0) {
        cJSON *refusal = message_create(STATUS_UNSUPPORTED, &(Error){"the budget ran out first"});
        cJSON *row = row_create(side->plan, &side->plan->steps[side->steps[index]], refusal);
        cJSON_Delete(refusal);
        return row;
    }
    const cJSON *last = samples->rows[samples->count - 1], *metric;
    cJSON *row = cJSON_Duplicate(last, true);
    if (!row_is_ok(row))
        return row;
    cJSON_ArrayForEach(metric, json_get(last, "metrics")) {
        set_median(row, metric->string, samples, NULL);
    }
    const Suite *suite = side->plan->config->suite;
    json_set(row, "samples", cJSON_CreateObject());
    cJSON *steady = cJSON_AddObjectToObject(row, STEADY_SAMPLES);
    for (size_t m = 0; m < suite->column_count; m++) {
        const Column *column = &suite->columns[m];
        if (!column->noisy)
            set_median(row, column->metric, samples, steady);
        else if (!column->derived)
            set_median(row, column->metric, &side->samples[trials_holder(trials, index, m)],
                       json_get(row, "samples"));
    }
    row_forget_noise(row); // which was that of the last process alone
    row_note_noise(row);
    return row;
}

Results summarise_side(const Trials *trials, SideName name) {
    Results results = {0};
    for (size_t i = 0; i < trials->rounds.count; i++) {
        cJSON *row = summarise_row(trials, &trials->sides[name], i);
        const Cell *cell = &trials->sides[CANDIDATE].grid->cells[i];
        json_set(row, "key", cJSON_CreateString(cell->key));
        if (cell_is_optional(cell)) // samples are not told, since an older program would refuse it
            json_set(row, OPTIONAL_KEY, cJSON_CreateTrue());
        floors_add_to_row(trials->sides[CANDIDATE].grid->config, cell, row);
        APPEND(results.rows, results.count, row);
    }
    return results;
}

Status summary_prepare_folder(const char *folder, bool force, Error *error) {
    Status status = STATUS_OK;
    for (size_t side = 0; side < SIDE_COUNT && status == STATUS_OK && !force; side++) {
        char *path = formatted("%s/%s/%s", folder, side_folders[side], RESULTS_FILE);
        if (file_exists(path))
            status = FAIL(error, STATUS_BAD_INPUT,
                          "%s exists; choose another --out, or replace it with --force", path);
        free(path);
    }
    return status == STATUS_OK ? folder_create(folder, error) : status;
}

static Status save_side(const char *folder, const Results *results, Error *error) {
    TRY(folder_create(folder, error));
    Text lines = {0};
    for (size_t i = 0; i < results->count; i++) {
        char *line = cJSON_PrintUnformatted(results->rows[i]);
        text_add(&lines, "%s\n", line);
        free(line);
    }
    char *path = formatted("%s/%s", folder, RESULTS_FILE);
    const Status status = file_write(path, lines.bytes, lines.length, error);
    free(path);
    free(lines.bytes);
    return status;
}

Status summary_save(const char *folder, const Results sides[SIDE_COUNT], Error *error) {
    Status status = STATUS_OK;
    for (size_t side = 0; side < SIDE_COUNT && status == STATUS_OK; side++) {
        char *path = formatted("%s/%s", folder, side_folders[side]);
        status = save_side(path, &sides[side], error);
        free(path);
    }
    return status;
}
