// The verdicts counted, for each table and for all.
#include "harness/reproduce/output.h"

#include "harness/support/sheet.h"

#include <string.h>

typedef struct {
    size_t rows, verdicts[VERDICT_COUNT];
    size_t graph_rows; // that were judged
    double graph_difference;
} Tally;

static Tally tally_of(const Comparison *comparisons, size_t count) {
    Tally tally = {0};
    for (size_t t = 0; t < count; t++) {
        for (size_t i = 0; i < comparisons[t].table->count; i++) {
            const Pair *pair = &comparisons[t].pairs[i];
            tally.rows++;
            tally.verdicts[pair->verdict]++;
            if (pair_is_judged(pair) && published_is_graph(pair->published)) {
                tally.graph_rows++;
                tally.graph_difference += pair_difference(pair);
            }
        }
    }
    tally.graph_difference /= (double)max_size(tally.graph_rows, 1);
    return tally;
}

// A rare verdict is shown only if some row has it.
static bool is_shown(const Tally *tally, Verdict verdict) {
    return verdict <= VERDICT_SHORT || tally->verdicts[verdict] > 0;
}

static void add_counts(const Tally *tally, Text *text) {
    text_add(text, "%zu rows", tally->rows);
    for (Verdict verdict = 0; verdict < VERDICT_COUNT; verdict++)
        if (is_shown(tally, verdict))
            text_add(text, "%s %zu %s", verdict ? "," : ":", tally->verdicts[verdict],
                     verdict_names[verdict]);
}

static void add_tally(const char *name, const Tally *tally, const Tally *total, Sheet *sheet) {
    sheet_add(sheet, "%s", name);
    sheet_add(sheet, "%zu", tally->rows);
    for (Verdict verdict = 0; verdict < VERDICT_COUNT; verdict++)
        if (is_shown(total, verdict))
            sheet_add(sheet, "%zu", tally->verdicts[verdict]);
    if (tally->graph_rows > 0)
        sheet_add(sheet, "%+.4f", tally->graph_difference);
    else
        sheet_add(sheet, "-");
}

static void add_conditions(const Comparison *comparison, Sheet *sheet) {
    Names devices = {0};
    Text text = {0};
    for (size_t i = 0; i < comparison->table->count; i++) {
        const Pair *pair = &comparison->pairs[i];
        if (published_on_gpu(pair->published) && strcmp(pair_device(pair), "-") != 0 &&
            names_add(&devices, pair_device(pair)))
            text_add(&text, "%s%s", text.length ? "; " : "", pair_device(pair));
    }
    if (comparison->sample)
        sheet_add(sheet, "%zu", comparison->sample);
    else
        sheet_add(sheet, "-");
    sheet_add(sheet, "%s", text.length ? text.bytes : "-");
    names_destroy(&devices);
    free(text.bytes);
}

static void add_sheet(const Comparison *comparisons, size_t count, bool markdown, Text *out) {
    const Tally total = tally_of(comparisons, count);
    Sheet sheet = {0};
    sheet_add(&sheet, "Table");
    sheet_add(&sheet, "Rows");
    for (Verdict verdict = 0; verdict < VERDICT_COUNT; verdict++)
        if (is_shown(&total, verdict))
            sheet_add(&sheet, "%s", verdict_names[verdict]);
    sheet_add(&sheet, "Graph recall");
    sheet_add(&sheet, "Sample");
    sheet_add(&sheet, "GPU rows ran on");
    sheet.columns = sheet.count;
    sheet.right_aligned = (1U << (sheet.columns - 1)) - 2;
    for (size_t t = 0; t < count; t++) {
        const Tally tally = tally_of(&comparisons[t], 1);
        add_tally(comparisons[t].table->name, &tally, &total, &sheet);
        add_conditions(&comparisons[t], &sheet);
    }
    add_tally("All", &total, &total, &sheet);
    sheet_add(&sheet, "%s", "");
    sheet_add(&sheet, "%s", "");
    sheet_finish(&sheet, markdown, out);
    text_add(out, "\n");
}

// In Markdown, an item of a list. Takes over `line`.
static void add_item(Text *out, bool markdown, char *line) {
    text_add(out, "%s", markdown ? "- " : "");
    (markdown ? markdown_add : text_add_printable)(out, line);
    text_add(out, "\n");
    free(line);
}

static void add_shortfalls(const Comparison *comparison, bool markdown, Text *out) {
    const char *table = comparison->table->name;
    if (comparison->altered)
        add_item(out, markdown,
                 formatted("Not judged: %s, whose run changed \"%s\"", table, comparison->altered));
    for (size_t i = 0; i < comparison->table->count; i++) {
        const Pair *pair = &comparison->pairs[i];
        if (pair->verdict == VERDICT_SHORT)
            add_item(out, markdown,
                     formatted("Short: %s, %s, by %.4f where %g is allowed", table,
                               json_text(pair->published, "method"), -pair_difference(pair),
                               published_tolerance(pair->published)));
    }
}

static void add_machines(const Comparison *comparisons, size_t count, bool markdown, Text *out) {
    Names seen = {0};
    for (size_t t = 0; t < count; t++)
        for (size_t i = 0; i < comparisons[t].hardware.count; i++)
            if (names_add(&seen, comparisons[t].hardware.names[i]))
                add_item(out, markdown, formatted("Ours: %s", comparisons[t].hardware.names[i]));
    names_destroy(&seen);
    add_item(out, markdown, formatted("Published: %s; %s", PUBLISHED_SOURCE, PUBLISHED_MACHINE));
}

void summary_add(const Comparison *comparisons, size_t count, bool markdown, Text *out) {
    text_add(out, "%s", markdown ? "# The published tables, reproduced\n\n" : "Summary\n");
    add_sheet(comparisons, count, markdown, out);
    const Tally total = tally_of(comparisons, count);
    Text counts = {0};
    text_add(&counts, "%zu table%s, ", count, count == 1 ? "" : "s");
    add_counts(&total, &counts);
    add_item(out, markdown, text_take(&counts));
    if (total.graph_rows > 0)
        add_item(out, markdown,
                 formatted("Graph recall, ours less the published: %+.4f on average over %zu rows",
                           total.graph_difference, total.graph_rows));
    for (size_t t = 0; t < count; t++)
        add_shortfalls(&comparisons[t], markdown, out);
    add_item(out, markdown,
             formatted("Verdicts compare recall_ids with the published recall; times come from "
                       "different machines, and are not judged"));
    add_machines(comparisons, count, markdown, out);
}

Status summary_verdict(const Comparison *comparisons, size_t count, Error *error) {
    const Tally total = tally_of(comparisons, count);
    if (total.verdicts[VERDICT_REPRODUCED] + total.verdicts[VERDICT_BETTER] == total.rows)
        return STATUS_OK;
    Text counts = {0};
    add_counts(&total, &counts);
    error_set(error, "not every row is reproduced; %s", counts.bytes);
    free(counts.bytes);
    return STATUS_WRONG;
}
