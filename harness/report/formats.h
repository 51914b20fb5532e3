// The forms that a report is printed in.
#pragma once

#include "harness/report/table.h"

typedef struct {
    const char *name, *file;
    void (*print)(const Report *report, Text *out);
} Format;

#define TABLES_FILE "tables.txt"

// Ends with a NULL name; the first is the default.
extern const Format formats[];

void print_text(const Report *report, Text *out);
void print_markdown(const Report *report, Text *out);
void print_csv(const Report *report, Text *out);
