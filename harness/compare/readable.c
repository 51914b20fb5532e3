// A diff for people: plain text, Markdown for a pull request, and a page.
#include "harness/compare/formats.h"

#include "harness/report/page.h"

#include <math.h>

// "Regression: 1 row worse, 2 undecided, 20 same".
static Phrase summary_of(const Diff *diff) {
    static const char *const headlines[JUDGEMENT_COUNT] = {"Nothing to judge", "No regression",
                                                           "No regression",    "Undecided",
                                                           "Incomplete",       "Regression"};
    Phrase summary = phrase("%s", headlines[diff->judgement]);
    for (size_t i = JUDGEMENT_COUNT; i-- > 0;) {
        const bool first = i == diff->judgement;
        const char *noun = diff->tally[i] == 1 ? " row" : " rows";
        if (diff->tally[i] > 0)
            summary = phrase("%s%s%zu%s %s", summary.text, first ? ": " : ", ", diff->tally[i],
                             first ? noun : "", judgement_names[i]);
    }
    return summary;
}

// "+52.0%", or a plain difference where the column's tolerance is one. Empty without two figures.
static Phrase move_of(const MetricDiff *change) {
    const double rise = change->current - change->baseline;
    if (isnan(rise) || rise == 0)
        return phrase("%s", rise == 0 ? "0" : "");
    if (change->column->tolerance.absolute || change->baseline == 0)
        return phrase("%+.*f", change->column->decimals, rise);
    return phrase("%+.*f%%", change->column->noisy ? 1 : 2, 100 * rise / fabs(change->baseline));
}

static void start_row(Sheet *sheet, const DiffRow *row, Names *notes) {
    sheet_add(sheet, "%s", json_text(diff_row_either(row), "method"));
    sheet_add_noted(sheet, judgement_names[row->judgement], row->note, notes);
}

static void add_change(Sheet *sheet, const DiffRow *row, const MetricDiff *change, Names *notes) {
    sheet_add(sheet, "%s", row_name(row->current, change->column->of_build ? "build" : "method"));
    sheet_add_noted(sheet, judgement_names[change->judgement], change->note, notes);
    sheet_add(sheet, "%s", column_heading(change->column).text);
    sheet_add(sheet, "%s", change_figure(row, change, false).text);
    sheet_add(sheet, "%s", change_figure(row, change, true).text);
    sheet_add(sheet, "%s", move_of(change).text);
    if (isfinite(change->low + change->high))
        sheet_add(sheet, "%+.0f%% to %+.0f%%", 100 * (change->low - 1), 100 * (change->high - 1));
    sheet_end_row(sheet);
}

// A line for each metric of each row, or for each notable one. Prints nothing if there is none.
static void add_list(Prose prose, const DiffRow *rows, size_t count, bool all) {
    Sheet sheet = {.right_aligned = ~7U, .verdicts = 1U << 1};
    SHEET_ADD_COLUMNS(&sheet, "Method", "Verdict", "Metric", "Baseline", "Current", "Change",
                      "Interval");
    Names notes = {0};
    for (const DiffRow *row = rows; row < rows + count; row++) {
        if (row->change_count == 0 && (all || row->judgement != SAME))
            start_row(&sheet, row, &notes);
        sheet_end_row(&sheet);
        for (size_t i = 0; i < row->change_count; i++)
            if (all ? !row->changes[i].shared : change_is_notable(&row->changes[i]))
                add_change(&sheet, row, &row->changes[i], &notes);
    }
    if (sheet.count > sheet.columns) {
        prose_heading(prose, 3, rows->caption);
        prose_sheet(prose, &sheet, NULL, &notes);
    }
    sheet_destroy(&sheet);
    names_destroy(&notes);
}

// The first change in this column that any of the rows has, or NULL.
static const MetricDiff *find_change(const DiffRow *rows, size_t count, const Column *column) {
    for (const DiffRow *row = rows; row < rows + count; row++)
        for (size_t i = 0; i < row->change_count; i++)
            if (row->changes[i].column == column)
                return &row->changes[i];
    return NULL;
}

static void add_figure(Sheet *sheet, const DiffRow *row, const MetricDiff *change) {
    if (change && islessgreater(change->current, change->baseline))
        sheet_add(sheet, "%s (%s)", change_figure(row, change, true).text, move_of(change).text);
    else
        sheet_add(sheet, "%s", change ? change_figure(row, change, true).text : "");
}

// A line for each row, with its current figures and how far they moved.
static void add_overview(Prose prose, const DiffRow *rows, size_t count) {
    Sheet sheet = {.right_aligned = ~3U};
    SHEET_ADD_COLUMNS(&sheet, "Method", "Verdict");
    const Column **columns = NULL;
    size_t column_count = 0;
    for (size_t c = 0; c < rows->suite->column_count; c++) {
        const Column *column = &rows->suite->columns[c];
        if (find_change(rows, count, column)) {
            APPEND(columns, column_count, column);
            SHEET_ADD_COLUMNS(&sheet, column_heading(column).text);
        }
    }
    Names notes = {0};
    for (const DiffRow *row = rows; row < rows + count; row++) {
        start_row(&sheet, row, &notes);
        for (size_t c = 0; c < column_count; c++)
            add_figure(&sheet, row, find_change(row, 1, columns[c]));
    }
    prose_heading(prose, 3, rows->caption);
    prose_sheet(prose, &sheet, NULL, &notes);
    names_destroy(&notes);
    free(columns);
}

// Every row, or only the differences. A page can sort and filter, so there each metric gets a line.
static void add_tables(Prose prose, const Diff *diff, bool every_row) {
    for (size_t first = 0, end; first < diff->count; first = end) {
        end = diff_table_end(diff, first);
        if (every_row && prose.style != STYLE_HTML)
            add_overview(prose, diff->rows + first, end - first);
        else
            add_list(prose, diff->rows + first, end - first, every_row);
    }
}

static void add_summary(Prose prose, const Diff *diff) {
    const DiffRequest *request = &diff->request;
    prose_heading(prose, prose.style == STYLE_HTML ? 1 : 2, summary_of(diff).text);
    prose_format(prose, "Baseline: %s. Current: %s.", request->baseline.name,
                 request->current.name);
    if (request->no_times)
        prose_line(prose, "Times are shown but not judged, as asked.");
    else
        prose_format(prose, "A time counts as changed past %g%%.", 100 * request->threshold);
    for (size_t i = 0; i < diff->remarks.count; i++)
        prose_line(prose, diff->remarks.names[i]);
}

// On a terminal, the end is what stays in sight.
void diff_print_text(const Diff *diff, Text *out) {
    const Prose prose = {out, STYLE_TEXT};
    add_tables(prose, diff, true);
    if (diff->tally[SAME] < diff->count)
        prose_heading(prose, 1, "Differences");
    add_tables(prose, diff, false);
    add_summary(prose, diff);
}

void diff_print_markdown(const Diff *diff, Text *out) {
    const Prose prose = {out, STYLE_MARKDOWN};
    add_summary(prose, diff);
    add_tables(prose, diff, false);
    text_add(out, "<details><summary>Every row</summary>\n\n");
    add_tables(prose, diff, true);
    text_add(out, "</details>\n");
}

void diff_print_html(const Diff *diff, Text *out) {
    const Prose prose = {out, STYLE_HTML};
    page_begin(out, summary_of(diff).text);
    add_summary(prose, diff);
    if (diff->tally[SAME] < diff->count)
        prose_heading(prose, 2, "Differences");
    add_tables(prose, diff, false);
    prose_heading(prose, 2, "Every metric");
    add_tables(prose, diff, true);
    page_add_environment(out, "Baseline environment", diff->request.baseline.results);
    page_add_environment(out, "Current environment", diff->request.current.results);
    page_end(out);
}
