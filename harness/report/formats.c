#include "harness/report/formats.h"

#include "base/suggestion.h"

// An array of the rows as they were saved, with any figure that the report works out.
static void print_json(const Report *report, Text *out) {
    text_add(out, "[");
    for (size_t t = 0; t < report->count; t++) {
        for (size_t i = 0; i < report->tables[t].count; i++) {
            char *row = cJSON_PrintUnformatted(report->tables[t].rows[i]);
            text_add(out, "%s\n%s", t + i > 0 ? "," : "", row);
            free(row);
        }
    }
    text_add(out, "\n]\n");
}

const Format formats[] = {
    {"text", TABLES_FILE, print_text, false},
    {"markdown", "tables.md", print_markdown, false},
    {"csv", "tables.csv", print_csv, false},
    {"json", "tables.json", print_json, false},
    {"html", PAGE_FILE, print_html, false},
    {"benchmark-smaller", "benchmark-smaller.json", print_benchmark_smaller, true},
    {"benchmark-bigger", "benchmark-bigger.json", print_benchmark_bigger, true},
    {0},
};

Status format_find(const char *given, const void *table, size_t size, size_t *index, Error *error) {
    Suggestion suggestion = {.given = given};
    const char *name = NULL;
    for (*index = 0; (name = *(const char *const *)((const char *)table + *index * size)); ++*index)
        if (!given || suggestion_offer(&suggestion, name))
            return STATUS_OK;
    return suggestion_explain(&suggestion, "--format", error);
}
