#include "harness/gate/verdict.h"

#include "harness/compare/judge.h"
#include "harness/config/floors.h"
#include "harness/config/optional.h"
#include "harness/report/noise.h"
#include "harness/run/measure.h"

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

static cJSON *summarise_row(const Gate *gate, const Side *side, size_t index) {
    const Results *samples = &side->samples[index];
    if (samples->count == 0)
        return side_unmeasured_row(side, index, STATUS_UNSUPPORTED,
                                   &(Error){"the budget ran out first"});
    const cJSON *last = samples->rows[samples->count - 1];
    cJSON *row = cJSON_Duplicate(last, true);
    if (!row_is_ok(row))
        return row;
    for (const cJSON *metric = json_first(json_get(last, "metrics")); metric; metric = metric->next)
        set_median(row, metric->string, samples, NULL);
    json_set(row, "samples", cJSON_CreateObject());
    cJSON *steady = cJSON_AddObjectToObject(row, STEADY_SAMPLES);
    for (size_t m = 0; m < gate->suite->column_count; m++) {
        const Column *column = &gate->suite->columns[m];
        if (!column->noisy)
            set_median(row, column->metric, samples, steady);
        else if (!column->derived)
            set_median(row, column->metric, &side->samples[gate_timing_row(gate, index, m)],
                       json_get(row, "samples"));
    }
    row_forget_noise(row); // which was that of the last process alone
    row_note_noise(row);
    return row;
}

Results summarise_side(const Gate *gate, SideName name) {
    Results results = {0};
    for (size_t i = 0; i < gate->rounds.count; i++) {
        cJSON *row = summarise_row(gate, &gate->sides[name], i);
        const Cell *cell = &gate->sides[CANDIDATE].grid->cells[i];
        json_set(row, "key", cJSON_CreateString(cell->key));
        if (cell_is_optional(cell)) // a sample only measures, so its config has no floors or marks
            json_set(row, OPTIONAL_KEY, cJSON_CreateTrue());
        floors_add_to_row(gate->sides[CANDIDATE].grid->config, cell, row);
        APPEND(results.rows, results.count, row);
    }
    return results;
}

static Path rows_path(const char *folder, SideName side) {
    return path_join(folder, phrase("%s/" RESULTS_FILE, side_folders[side]).text);
}

Status summary_prepare_folder(const char *folder, bool force, Error *error) {
    for (SideName side = BASELINE; side < SIDE_COUNT && !force; side++) {
        const Path rows = rows_path(folder, side);
        if (file_exists(rows.text))
            return FAIL(error, STATUS_BAD_INPUT,
                        "%s exists; choose another --out, or replace it with --force", rows.text);
    }
    return folder_create(folder, error);
}

Status summary_save(const char *folder, const Results sides[SIDE_COUNT], Error *error) {
    for (SideName side = BASELINE; side < SIDE_COUNT; side++) {
        TRY(folder_create(path_join(folder, side_folders[side]).text, error));
        Text lines = {0};
        for (size_t i = 0; i < sides[side].count; i++)
            row_add_line(&lines, sides[side].rows[i]);
        TRY(text_save(&lines, rows_path(folder, side).text, error));
    }
    return STATUS_OK;
}
