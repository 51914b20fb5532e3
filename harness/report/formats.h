// The forms that a report is printed in.
#pragma once

#include "harness/report/table.h"

typedef struct {
    const char *name, *file;
    void (*print)(const Report *report, Text *out);
    bool exported; // report_export() saves it
} Format;

#define TABLES_FILE "tables.txt"
#define PAGE_FILE "report.html"

// Ends with a NULL name; the first is the default.
extern const Format formats[];

// Finds the value of --format in an array of structs of this `size`, which start with their name
// and end with a NULL one. If no value was `given`, that is the first.
MUST_CHECK Status format_find(const char *given, const void *table, size_t size, size_t *index,
                              Error *error);

// Adds a cell of CSV or TSV, quoted where need be, that a spreadsheet takes as text.
void csv_add_text(Text *out, const char *text);

void print_text(const Report *report, Text *out);
void print_markdown(const Report *report, Text *out);
void print_csv(const Report *report, Text *out);
void print_html(const Report *report, Text *out);
void print_benchmark_smaller(const Report *report, Text *out);
void print_benchmark_bigger(const Report *report, Text *out);
