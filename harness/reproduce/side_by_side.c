// One table as text: each of our figures, and then the published one.
#include "harness/reproduce/output.h"

#include "harness/reproduce/sharing.h"
#include "harness/support/sheet.h"

#include <math.h>
#include <string.h>

static const struct {
    const char *heading, *ours, *published;
    int decimals;
} figures[] = {
    {"Recall", "recall_ids", "recall", 4},   {"Ratio", "dist_ratio", "dist_ratio", 4},
    {"Build ms", "build_ms", "build_ms", 0}, {"Query ms", "query_ms", "query_ms", 0},
    {"Size MB", "size_mb", "size_mb", 1},
};

// What the lines under the table have to explain.
typedef struct {
    bool estimates, extracts;
    Names origins, reasons;
} Notes;

static void add_figure(Sheet *sheet, double value, int decimals, bool estimate) {
    if (isnan(value))
        sheet_add(sheet, "-");
    else
        sheet_add(sheet, "%s%.*f", estimate ? "~" : "", decimals == 0 && value < 10 ? 1 : decimals,
                  value);
}

static void add_pair(const Pair *pair, Notes *notes, Sheet *sheet) {
    const char *origin = json_text(pair->ours, SHARED_FROM);
    const char *reason = json_text(pair->ours, "reason");
    sheet_add(sheet, "%s", json_text(pair->published, "method"));
    sheet_add(sheet, "%s%s", pair_device(pair), *origin ? " *" : "");
    if (*reason)
        sheet_add(sheet, "%s (%zu)", verdict_names[pair->verdict],
                  1 + names_number(&notes->reasons, reason));
    else
        sheet_add(sheet, "%s", verdict_names[pair->verdict]);
    const cJSON *metrics = row_is_ok(pair->ours) ? json_get(pair->ours, "metrics") : NULL;
    for (size_t i = 0; i < COUNT_OF(figures); i++) {
        const bool estimate = metrics && row_is_estimate(pair->ours, figures[i].ours);
        notes->estimates |= estimate;
        add_figure(sheet, json_number(metrics, figures[i].ours), figures[i].decimals, estimate);
        add_figure(sheet, published_figure(pair->published, figures[i].published),
                   figures[i].decimals, false);
    }
    notes->extracts |= strcmp(json_text(pair->published, "mode"), "extract") == 0;
    if (*origin)
        names_add(&notes->origins, origin);
}

static void add_line(Text *out, const char *start, const char *text) {
    text_add(out, "%s", start);
    text_add_printable(out, text);
    text_add(out, "\n");
}

static void add_notes(const Comparison *comparison, const Notes *notes, Text *out) {
    if (comparison->sample)
        text_add(out, "Self and extract rows are scored on a sample of %zu points.\n",
                 comparison->sample);
    if (notes->estimates)
        text_add(out, "~ marks an estimate: the time of that sample, scaled up.\n");
    if (notes->extracts)
        text_add(out, "Published extract rows leave the point itself out, so 1/15 is added to "
                      "their recall and their ratio is not shown.\n");
    for (size_t i = 0; i < notes->origins.count; i++)
        add_line(out, "* Not measured again, but copied from the same cell in ",
                 notes->origins.names[i]);
    for (size_t i = 0; i < notes->reasons.count; i++) {
        text_add(out, "(%zu) ", i + 1);
        add_line(out, "", notes->reasons.names[i]);
    }
}

static void add_heading(const Comparison *comparison, Text *out) {
    add_line(out, "", comparison->table->name);
    if (comparison->altered) {
        text_add(out, "NOT THE PUBLISHED TABLE: this run changed \"");
        text_add_printable(out, comparison->altered);
        text_add(out, "\", so no row is judged. All of its rows are in its own tables.txt.\n");
    }
    for (size_t i = 0; i < comparison->hardware.count; i++)
        add_line(out, i ? "           " : "Ours:      ", comparison->hardware.names[i]);
    add_line(out, "Published: ", PUBLISHED_MACHINE);
}

void side_by_side_add(const Comparison *comparison, Text *out) {
    add_heading(comparison, out);
    Sheet sheet = {.columns = 3 + 2 * COUNT_OF(figures), .right_aligned = ~7U};
    sheet_add(&sheet, "Published row");
    sheet_add(&sheet, "Ours ran on");
    sheet_add(&sheet, "Verdict");
    for (size_t i = 0; i < COUNT_OF(figures); i++) {
        sheet_add(&sheet, "%s", figures[i].heading);
        sheet_add(&sheet, "publ.");
    }
    Notes notes = {0};
    for (size_t i = 0; i < comparison->table->count; i++)
        add_pair(&comparison->pairs[i], &notes, &sheet);
    sheet_finish(&sheet, false, out);
    add_notes(comparison, &notes, out);
    text_add(out, "\n");
    names_destroy(&notes.origins);
    names_destroy(&notes.reasons);
}
