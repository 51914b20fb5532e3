// One table as text: each of our figures, and then the published one.
#include "harness/reproduce/output.h"

#include "harness/reproduce/sharing.h"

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
    decimals = decimals == 0 && value < 10 ? 1 : decimals;
    sheet_add(sheet, "%s", phrase_figure(value, decimals, estimate).text);
}

static void add_pair(const RowPair *pair, Notes *notes, Sheet *sheet) {
    const char *origin = json_text(pair->ours, SHARED_FROM);
    const char *reason = json_text(pair->ours, "reason");
    sheet_add(sheet, "%s", json_text(pair->published, "method"));
    sheet_add(sheet, "%s%s", pair_device(pair), *origin ? " *" : "");
    sheet_add_noted(sheet, verdict_names[pair->verdict], *reason ? reason : NULL, &notes->reasons);
    const cJSON *metrics = row_is_ok(pair->ours) ? json_get(pair->ours, "metrics") : NULL;
    for (size_t i = 0; i < COUNT_OF(figures); i++) {
        const bool estimate = metrics && row_is_estimate(pair->ours, figures[i].ours);
        notes->estimates |= estimate;
        add_figure(sheet, json_number(metrics, figures[i].ours), figures[i].decimals, estimate);
        add_figure(sheet, published_figure(pair->published, figures[i].published),
                   figures[i].decimals, false);
    }
    notes->extracts |= json_text_is(pair->published, "mode", "extract");
    if (*origin)
        names_add(&notes->origins, origin);
}

static void add_notes(const Comparison *comparison, const Notes *notes, Prose prose) {
    if (comparison->sample)
        prose_format(prose, "Self and extract rows are scored on a sample of %zu points.",
                     comparison->sample);
    if (notes->estimates)
        prose_line(prose, "~ marks an estimate: the time of that sample, scaled up.");
    if (notes->extracts)
        prose_line(prose, "Published extract rows leave the point itself out, so 1/15 is added to "
                          "their recall and their ratio is not shown.");
    for (size_t i = 0; i < notes->origins.count; i++)
        prose_format(prose, "* Not measured again, but copied from the same cell in %s",
                     notes->origins.names[i]);
    prose_notes(prose, &notes->reasons);
    prose_end_paragraph(prose);
}

static void add_heading(const Comparison *comparison, Prose prose) {
    prose_line(prose, comparison->table->name);
    if (comparison->altered)
        prose_format(prose,
                     "NOT THE PUBLISHED TABLE: this run changed \"%s\", so no row is judged. All "
                     "of its rows are in its own tables.txt.",
                     comparison->altered);
    for (size_t i = 0; i < comparison->hardware.count; i++)
        prose_format(prose, "%-11s%s", i ? "" : "Ours:", comparison->hardware.names[i]);
    prose_line(prose, "Published: " PUBLISHED_MACHINE);
}

void side_by_side_add(const Comparison *comparison, Text *out) {
    const Prose prose = {out, STYLE_TEXT};
    add_heading(comparison, prose);
    Sheet sheet = {.right_aligned = ~7U};
    SHEET_ADD_COLUMNS(&sheet, "Published row", "Ours ran on", "Verdict");
    for (size_t i = 0; i < COUNT_OF(figures); i++)
        SHEET_ADD_COLUMNS(&sheet, figures[i].heading, "publ.");
    Notes notes = {0};
    for (size_t i = 0; i < comparison->table->count; i++)
        add_pair(&comparison->pairs[i], &notes, &sheet);
    sheet_finish(&sheet, false, out);
    add_notes(comparison, &notes, prose);
    names_destroy(&notes.origins);
    names_destroy(&notes.reasons);
}
