// The forms that a concluded diff is printed in.
#pragma once

#include "harness/compare/diff.h"

typedef struct {
    const char *name;
    void (*print)(const Diff *diff, Text *out);
} DiffFormat;

// A NULL name gives the default.
MUST_CHECK Status diff_format_find(const char *name, const DiffFormat **format, Error *error);

// Concludes the diff, prints it to standard output, and returns diff_status().
MUST_CHECK Status diff_deliver(Diff *diff, const DiffFormat *format, Error *error);

void diff_print_text(const Diff *diff, Text *out);
void diff_print_markdown(const Diff *diff, Text *out);
void diff_print_html(const Diff *diff, Text *out);
void diff_print_json(const Diff *diff, Text *out);
void diff_print_junit(const Diff *diff, Text *out);
