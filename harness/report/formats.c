#include "harness/report/formats.h"

// An array of the rows as they were saved, with any figure that the report works out.
static void print_json(const Report *report, Text *out) {
    const char *separator = "";
    text_add(out, "[");
    for (const ReportTable *table = report->tables; table < report->tables + report->count;
         table++) {
        for (size_t i = 0; i < table->count; i++) {
            char *row = cJSON_PrintUnformatted(table->rows[i]);
            text_add(out, "%s\n%s", separator, row);
            separator = ",";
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
