#include "harness/compare/phrases.h"

#include <math.h>

void phrase_summary(Text *out, const Diff *diff) {
    static const char *const headlines[JUDGEMENT_COUNT] = {"Nothing to judge", "No regression",
                                                           "No regression",    "Undecided",
                                                           "Incomplete",       "Regression"};
    text_add(out, "%s", headlines[diff->judgement]);
    bool first = true;
    for (size_t i = JUDGEMENT_COUNT; i-- > 0;) {
        if (diff->tally[i] == 0)
            continue;
        const char *noun = diff->tally[i] == 1 ? " row" : " rows";
        text_add(out, "%s%zu%s %s", first ? ": " : ", ", diff->tally[i], first ? noun : "",
                 judgement_names[i]);
        first = false;
    }
}

// Small figures get more decimals than in a table, so that a change shows in them.
void phrase_figure(Text *out, const DiffRow *row, const Change *change, bool current) {
    const double value = current ? change->current : change->baseline;
    const double size = fmin(fabs(change->baseline), fabs(change->current));
    const bool estimate =
        row_is_estimate(current ? row->current : row->baseline, change->column->metric);
    int decimals = change->column->decimals;
    while (size > 0 && size * pow(10, decimals) < 100 && decimals < change->column->decimals + 2)
        decimals++;
    if (isnan(value))
        text_add(out, "-");
    else
        text_add(out, "%s%.*f", estimate ? "~" : "", decimals, value);
}

void phrase_move(Text *out, const Change *change) {
    const double rise = change->current - change->baseline;
    if (isnan(rise))
        return;
    if (rise == 0)
        text_add(out, "0");
    else if (change->column->tolerance.absolute || change->baseline == 0)
        text_add(out, "%+.*f", change->column->decimals, rise);
    else
        text_add(out, "%+.*f%%", change->column->noisy ? 1 : 2,
                 100 * rise / fabs(change->baseline));
}

void phrase_interval(Text *out, const Change *change) {
    if (isfinite(change->low + change->high))
        text_add(out, "%+.0f%% to %+.0f%%", 100 * (change->low - 1), 100 * (change->high - 1));
}

bool change_is_finding(const Change *change) {
    return change->judgement > SAME && !change->shared;
}
