// The custom JSON of github-action-benchmark, which takes one direction of "better" a file.
#include "harness/report/formats.h"

#include "harness/report/noise.h"

#include <math.h>

// The action follows a name from commit to commit, so each must be unique.
static const char *unique_name(const ReportTable *table, const cJSON *row, const Column *column,
                               Names *taken) {
    const char *name = NULL;
    for (size_t copy = 1, before = taken->count; taken->count == before; copy++)
        name = names_keep(taken, "%s / %s / %s%s%s", table->caption,
                          row_name(row, column->of_build ? "build" : "method"), column->metric,
                          row_is_estimate(row, column->metric) ? " (estimate)" : "",
                          copy > 1 ? phrase(" (%zu)", copy).text : "");
    return name;
}

// The action shows both of these beside the value.
static void add_noise(const cJSON *row, const Column *column, cJSON *entry) {
    const double spread = row_spread(row, column->metric);
    if (isfinite(spread))
        cJSON_AddStringToObject(entry, "range", phrase("spread %.0f%%", 100 * spread).text);
    if (figure_is_noisy(row, column->metric))
        cJSON_AddStringToObject(entry, "extra", NOISY_NOTE);
}

static void add_column(const ReportTable *table, const Column *column, Names *taken,
                       cJSON *entries) {
    Names builds = {0};
    for (size_t i = 0; i < table->count; i++) {
        const cJSON *row = table->rows[i];
        const double value = row_metric(row, column->metric);
        if (!row_is_ok(row) || !isfinite(value) ||
            (column->of_build && !names_add(&builds, row_name(row, "build"))))
            continue;
        cJSON *entry = cJSON_CreateObject();
        cJSON_AddStringToObject(entry, "name", unique_name(table, row, column, taken));
        cJSON_AddStringToObject(entry, "unit", column->unit ? column->unit : column->heading);
        cJSON_AddNumberToObject(entry, "value", value);
        add_noise(row, column, entry);
        cJSON_AddItemToArray(entries, entry);
    }
    names_destroy(&builds);
}

static void print_entries(const Report *report, bool bigger, Text *out) {
    cJSON *entries = cJSON_CreateArray();
    Names taken = {0};
    for (const ReportTable *table = report->tables; table < report->tables + report->count; table++)
        for (size_t c = 0; c < table->suite->column_count; c++)
            if ((table->suite->columns[c].better == HIGHER_IS_BETTER) == bigger)
                add_column(table, &table->suite->columns[c], &taken, entries);
    json_print(out, entries);
    names_destroy(&taken);
    cJSON_Delete(entries);
}

void print_benchmark_smaller(const Report *report, Text *out) {
    print_entries(report, false, out);
}

void print_benchmark_bigger(const Report *report, Text *out) {
    print_entries(report, true, out);
}
