// A diff as one JSON object.
#include "harness/compare/formats.h"

enum { DIFF_FORMAT = 1 };

// A path need not be UTF-8, and JSON must be.
static cJSON *printable_string(const char *string) {
    char *shown = printable(string);
    cJSON *item = cJSON_CreateString(shown);
    free(shown);
    return item;
}

static void add_verdict(cJSON *object, Judgement judgement, const char *note) {
    cJSON_AddStringToObject(object, "verdict", judgement_names[judgement]);
    if (note)
        cJSON_AddStringToObject(object, "note", note);
}

static void add_change(cJSON *metrics, const DiffRow *row, const MetricDiff *change) {
    const char *metric = change->column->metric;
    cJSON *object = cJSON_AddObjectToObject(metrics, metric);
    add_verdict(object, change->judgement, change->note);
    cJSON_AddNumberToObject(object, "baseline", change->baseline);
    cJSON_AddNumberToObject(object, "current", change->current);
    cJSON_AddNumberToObject(object, "ratio", change->current / change->baseline);
    if (change->column->noisy) {
        cJSON_AddNumberToObject(object, "ratio_low", change->low);
        cJSON_AddNumberToObject(object, "ratio_high", change->high);
    }
    if (change->shared)
        cJSON_AddTrueToObject(object, "shared");
    if (row_is_estimate(row->baseline, metric) || row_is_estimate(row->current, metric))
        cJSON_AddTrueToObject(object, "estimated");
}

static cJSON *status_of(const cJSON *row) {
    return cJSON_CreateString(row ? json_text(row, "status") : "missing");
}

static cJSON *row_object(const DiffRow *row) {
    cJSON *object = cJSON_CreateObject();
    cJSON_AddStringToObject(object, "key", json_text(diff_row_either(row), "key"));
    cJSON_AddStringToObject(object, "method", json_text(diff_row_either(row), "method"));
    cJSON_AddStringToObject(object, "table", row->caption);
    add_verdict(object, row->judgement, row->note);
    json_set(object, "baseline_status", status_of(row->baseline));
    json_set(object, "current_status", status_of(row->current));
    cJSON *metrics = cJSON_AddObjectToObject(object, "metrics");
    for (size_t i = 0; i < row->change_count; i++)
        add_change(metrics, row, &row->changes[i]);
    return object;
}

void diff_print_json(const Diff *diff, Text *out) {
    cJSON *object = cJSON_CreateObject();
    cJSON_AddNumberToObject(object, "format", DIFF_FORMAT);
    add_verdict(object, diff->judgement, NULL);
    json_set(object, "baseline", printable_string(diff->request.baseline.name));
    json_set(object, "current", printable_string(diff->request.current.name));
    cJSON_AddNumberToObject(object, "threshold_percent", 100 * diff->request.threshold);
    cJSON *tally = cJSON_AddObjectToObject(object, "tally");
    for (size_t i = 0; i < JUDGEMENT_COUNT; i++)
        if (diff->tally[i] > 0)
            json_add_size(tally, judgement_names[i], diff->tally[i]);
    cJSON *remarks = cJSON_AddArrayToObject(object, "remarks");
    for (size_t i = 0; i < diff->remarks.count; i++)
        cJSON_AddItemToArray(remarks, printable_string(diff->remarks.names[i]));
    cJSON *rows = cJSON_AddArrayToObject(object, "rows");
    for (size_t i = 0; i < diff->count; i++)
        cJSON_AddItemToArray(rows, row_object(&diff->rows[i]));
    json_print(out, object);
    cJSON_Delete(object);
}
