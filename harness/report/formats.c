#include "harness/report/formats.h"

// An array of the rows as they were saved.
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
    {"text", TABLES_FILE, print_text},
    {"markdown", "tables.md", print_markdown},
    {"csv", "tables.csv", print_csv},
    {"json", "tables.json", print_json},
    {0},
};
