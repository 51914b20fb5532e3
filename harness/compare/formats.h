// The forms that a concluded diff is printed in.
#pragma once

#include "harness/compare/diff.h"

typedef struct {
    const char *name;
    void (*print)(const Diff *diff, Text *out);
} DiffFormat;

// Ends with a NULL name; the first is the default.
extern const DiffFormat diff_formats[];

// Concludes the diff, prints it to standard output, and returns diff_status().
MUST_CHECK Status diff_deliver(Diff *diff, const DiffFormat *format, Error *error);

// The figure of the current side, or of the baseline, as every format shows it.
Phrase change_figure(const DiffRow *row, const MetricDiff *change, bool current);

// Whether the metric moved or may have, and no earlier row has this same measurement.
bool change_is_notable(const MetricDiff *change);

void diff_print_text(const Diff *diff, Text *out);
void diff_print_markdown(const Diff *diff, Text *out);
void diff_print_html(const Diff *diff, Text *out);
void diff_print_json(const Diff *diff, Text *out);
void diff_print_junit(const Diff *diff, Text *out);
