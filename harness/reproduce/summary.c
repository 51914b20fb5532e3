// The verdicts counted, for each table and for all.
#include "harness/reproduce/output.h"

#include "harness/support/markup.h"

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
            const RowPair *pair = &comparisons[t].pairs[i];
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

static Phrase counts_of(const Tally *tally) {
    Phrase counts = phrase("%zu rows", tally->rows);
    for (Verdict verdict = 0; verdict < VERDICT_COUNT; verdict++)
        if (is_shown(tally, verdict))
            counts = phrase("%s%s %zu %s", counts.text, verdict ? "," : ":",
                            tally->verdicts[verdict], verdict_names[verdict]);
    return counts;
}

static void add_tally(const char *name, const Tally *tally, const Tally *total, Sheet *sheet) {
    sheet_add(sheet, "%s", name);
    sheet_add(sheet, "%zu", tally->rows);
    for (Verdict verdict = 0; verdict < VERDICT_COUNT; verdict++)
        if (is_shown(total, verdict))
            sheet_add(sheet, "%zu", tally->verdicts[verdict]);
    sheet_add(sheet, "%s", tally->graph_rows ? phrase("%+.4f", tally->graph_difference).text : "-");
}

static void add_conditions(const Comparison *comparison, Sheet *sheet) {
    Names devices = {0};
    Text text = {0};
    for (size_t i = 0; i < comparison->table->count; i++) {
        const RowPair *pair = &comparison->pairs[i];
        if (published_on_gpu(pair->published) && strcmp(pair_device(pair), "-") != 0 &&
            names_add(&devices, pair_device(pair)))
            text_add(&text, "%s%s", text.length ? "; " : "", pair_device(pair));
    }
    sheet_add(sheet, "%s", comparison->sample ? phrase("%zu", comparison->sample).text : "-");
    sheet_add(sheet, "%s", text.length ? text.bytes : "-");
    names_destroy(&devices);
    free(text.bytes);
}

static void add_sheet(const Comparison *comparisons, size_t count, Prose prose) {
    const Tally total = tally_of(comparisons, count);
    Sheet sheet = {0};
    SHEET_ADD_COLUMNS(&sheet, "Table", "Rows");
    for (Verdict verdict = 0; verdict < VERDICT_COUNT; verdict++)
        if (is_shown(&total, verdict))
            SHEET_ADD_COLUMNS(&sheet, verdict_names[verdict]);
    SHEET_ADD_COLUMNS(&sheet, "Graph recall", "Sample", "GPU rows ran on");
    sheet.right_aligned = (1U << (sheet.columns - 1)) - 2;
    for (size_t t = 0; t < count; t++) {
        const Tally tally = tally_of(&comparisons[t], 1);
        add_tally(comparisons[t].table->name, &tally, &total, &sheet);
        add_conditions(&comparisons[t], &sheet);
    }
    add_tally("All", &total, &total, &sheet);
    sheet_end_row(&sheet);
    prose_sheet(prose, &sheet, NULL, &(Names){0});
}

// A line of plain text, or an item of a list in Markdown.
PRINTF_LIKE(2) static void add_item(Prose prose, const char *format, ...) {
    const bool markdown = prose.style == STYLE_MARKDOWN;
    Text line = {0};
    TEXT_ADD_ARGUMENTS(&line, format);
    text_add(prose.out, "%s", markdown ? "- " : "");
    (markdown ? markdown_add : text_add_printable)(prose.out, line.bytes);
    text_add(prose.out, "\n");
    free(line.bytes);
}

static void add_shortfalls(const Comparison *comparison, Prose prose) {
    const char *table = comparison->table->name;
    if (comparison->altered)
        add_item(prose, "Not judged: %s, whose run changed \"%s\"", table, comparison->altered);
    for (size_t i = 0; i < comparison->table->count; i++) {
        const RowPair *pair = &comparison->pairs[i];
        if (pair->verdict == VERDICT_SHORT)
            add_item(prose, "Short: %s, %s, by %.4f where %g is allowed", table,
                     json_text(pair->published, "method"), -pair_difference(pair),
                     published_tolerance(pair->published));
    }
}

void summary_add(const Comparison *comparisons, size_t count, bool markdown, Text *out) {
    const Prose prose = {out, markdown ? STYLE_MARKDOWN : STYLE_TEXT};
    text_add(out, "%s", markdown ? "# The published tables, reproduced\n\n" : "Summary\n");
    add_sheet(comparisons, count, prose);
    const Tally total = tally_of(comparisons, count);
    add_item(prose, "%zu table%s, %s", count, count == 1 ? "" : "s", counts_of(&total).text);
    if (total.graph_rows > 0)
        add_item(prose, "Graph recall, ours less the published: %+.4f on average over %zu rows",
                 total.graph_difference, total.graph_rows);
    Names hardware = {0};
    for (size_t t = 0; t < count; t++) {
        add_shortfalls(&comparisons[t], prose);
        names_add_all(&hardware, &comparisons[t].hardware);
    }
    add_item(prose, "Verdicts compare recall_ids with the published recall; times come from "
                    "different machines, and are not judged");
    for (size_t i = 0; i < hardware.count; i++)
        add_item(prose, "Ours: %s", hardware.names[i]);
    add_item(prose, "Published: %s; %s", PUBLISHED_SOURCE, PUBLISHED_MACHINE);
    names_destroy(&hardware);
}

Status summary_verdict(const Comparison *comparisons, size_t count, Error *error) {
    const Tally total = tally_of(comparisons, count);
    if (total.verdicts[VERDICT_REPRODUCED] + total.verdicts[VERDICT_BETTER] == total.rows)
        return STATUS_OK;
    return FAIL(error, STATUS_WRONG, "not every row is reproduced; %s", counts_of(&total).text);
}
