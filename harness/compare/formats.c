#include "harness/compare/formats.h"

#include <math.h>

const DiffFormat diff_formats[] = {
    {"text", diff_print_text},   {"markdown", diff_print_markdown}, {"json", diff_print_json},
    {"junit", diff_print_junit}, {"html", diff_print_html},         {0},
};

Status diff_deliver(Diff *diff, const DiffFormat *format, Error *error) {
    diff_conclude(diff);
    Text out = {0};
    format->print(diff, &out);
    text_print(&out);
    return diff_status(diff, error);
}

// Small figures get more decimals than in a table, so that a change shows in them.
Phrase change_figure(const DiffRow *row, const MetricDiff *change, bool current) {
    const double size = fmin(fabs(change->baseline), fabs(change->current));
    int decimals = change->column->decimals;
    while (size > 0 && size * pow(10, decimals) < 100 && decimals < change->column->decimals + 2)
        decimals++;
    return phrase_figure(
        current ? change->current : change->baseline, decimals,
        row_is_estimate(current ? row->current : row->baseline, change->column->metric));
}

bool change_is_notable(const MetricDiff *change) {
    return change->judgement > SAME && !change->shared;
}
