// A diff for people: plain text, Markdown for a pull request, and a page.
#include "harness/compare/formats.h"

#include "harness/compare/phrases.h"
#include "harness/report/page.h"

// A line's note comes under the sheet, where equal ones appear once.
static void add_verdict(Sheet *sheet, Judgement judgement, const char *note, Names *notes) {
    if (note)
        sheet_add(sheet, "%s (%zu)", judgement_names[judgement], 1 + names_number(notes, note));
    else
        sheet_add(sheet, "%s", judgement_names[judgement]);
}

static void add_blanks(Sheet *sheet) {
    while (sheet->count % sheet->columns != 0)
        sheet_add(sheet, "%s", "");
}

static void add_change(Sheet *sheet, const DiffRow *row, const Change *change, Names *notes) {
    sheet_add(sheet, "%s", row_name(row->current, change->column->of_build ? "build" : "method"));
    add_verdict(sheet, change->judgement, change->note, notes);
    Text cells[5] = {0};
    column_add_heading(&cells[0], change->column);
    phrase_figure(&cells[1], row, change, false);
    phrase_figure(&cells[2], row, change, true);
    phrase_move(&cells[3], change);
    phrase_interval(&cells[4], change);
    for (size_t i = 0; i < COUNT_OF(cells); i++)
        sheet_take(sheet, &cells[i]);
}

// A line for each metric of each row, or for each that is news. Prints nothing if there is none.
static void add_list(Prose prose, const DiffRow *rows, size_t count, bool all) {
    static const char *const headings[] = {"Method",  "Verdict", "Metric",  "Baseline",
                                           "Current", "Change",  "Interval"};
    Sheet sheet = {.columns = COUNT_OF(headings), .right_aligned = ~7U, .verdicts = 1U << 1};
    for (size_t i = 0; i < COUNT_OF(headings); i++)
        sheet_add(&sheet, "%s", headings[i]);
    Names notes = {0};
    for (const DiffRow *row = rows; row < rows + count; row++) {
        if (row->change_count == 0 && (all || row->judgement != SAME)) {
            sheet_add(&sheet, "%s", json_text(diff_row_either(row), "method"));
            add_verdict(&sheet, row->judgement, row->note, &notes);
            add_blanks(&sheet);
        }
        for (size_t i = 0; i < row->change_count; i++)
            if (all ? !row->changes[i].shared : change_is_finding(&row->changes[i]))
                add_change(&sheet, row, &row->changes[i], &notes);
    }
    if (sheet.count > sheet.columns) {
        prose_heading(prose, 3, rows->caption);
        prose_sheet(prose, &sheet, NULL, &notes);
    }
    sheet_destroy(&sheet);
    names_destroy(&notes);
}

static const Change *find_change(const DiffRow *row, const Column *column) {
    for (size_t i = 0; i < row->change_count; i++)
        if (row->changes[i].column == column)
            return &row->changes[i];
    return NULL;
}

static void add_figure(Sheet *sheet, const DiffRow *row, const Change *change) {
    Text cell = {0}, move = {0};
    if (change) {
        phrase_figure(&cell, row, change, true);
        if (change->current != change->baseline)
            phrase_move(&move, change);
    }
    if (move.length > 0)
        text_add(&cell, " (%s)", move.bytes);
    free(move.bytes);
    sheet_take(sheet, &cell);
}

// A line for each row, with its current figures and how far they moved.
static void add_overview(Prose prose, const DiffRow *rows, size_t count) {
    const Column **columns = NULL;
    size_t column_count = 0;
    for (size_t c = 0; c < rows->suite->column_count; c++) {
        const Column *column = &rows->suite->columns[c];
        bool used = false;
        for (size_t i = 0; i < count && !used; i++)
            used = find_change(&rows[i], column) != NULL;
        if (used)
            APPEND(columns, column_count, column);
    }
    Sheet sheet = {.columns = 2 + column_count, .right_aligned = ~3U};
    sheet_add(&sheet, "Method");
    sheet_add(&sheet, "Verdict");
    for (size_t c = 0; c < column_count; c++) {
        Text heading = {0};
        column_add_heading(&heading, columns[c]);
        sheet_take(&sheet, &heading);
    }
    Names notes = {0};
    for (const DiffRow *row = rows; row < rows + count; row++) {
        sheet_add(&sheet, "%s", json_text(diff_row_either(row), "method"));
        add_verdict(&sheet, row->judgement, row->note, &notes);
        for (size_t c = 0; c < column_count; c++)
            add_figure(&sheet, row, find_change(row, columns[c]));
    }
    prose_heading(prose, 3, rows->caption);
    prose_sheet(prose, &sheet, NULL, &notes);
    names_destroy(&notes);
    free(columns);
}

static void add_findings(Prose prose, const Diff *diff) {
    for (size_t first = 0, end; first < diff->count; first = end) {
        end = diff_table_end(diff, first);
        add_list(prose, diff->rows + first, end - first, false);
    }
}

// A page can sort and filter, so there each metric gets a line.
static void add_every_row(Prose prose, const Diff *diff) {
    for (size_t first = 0, end; first < diff->count; first = end) {
        end = diff_table_end(diff, first);
        if (prose.style == STYLE_HTML)
            add_list(prose, diff->rows + first, end - first, true);
        else
            add_overview(prose, diff->rows + first, end - first);
    }
}

static char *summary_of(const Diff *diff) {
    Text summary = {0};
    phrase_summary(&summary, diff);
    return text_take(&summary);
}

static void add_summary(Prose prose, const Diff *diff) {
    const DiffRequest *request = &diff->request;
    char *summary = summary_of(diff),
         *sides =
             formatted("Baseline: %s. Current: %s.", request->baseline.name, request->current.name),
         *times = formatted("A time counts as changed past %g%%.", 100 * request->threshold);
    prose_heading(prose, prose.style == STYLE_HTML ? 1 : 2, summary);
    prose_line(prose, sides);
    prose_line(prose, request->no_times ? "Times are shown but not judged, as asked." : times);
    for (size_t i = 0; i < diff->remarks.count; i++)
        prose_line(prose, diff->remarks.names[i]);
    free(summary);
    free(sides);
    free(times);
}

static bool has_findings(const Diff *diff) {
    return diff->tally[SAME] < diff->count;
}

// On a terminal, the end is what stays in sight.
void diff_print_text(const Diff *diff, Text *out) {
    const Prose prose = {out, STYLE_TEXT};
    add_every_row(prose, diff);
    if (has_findings(diff))
        prose_heading(prose, 1, "Differences");
    add_findings(prose, diff);
    add_summary(prose, diff);
}

void diff_print_markdown(const Diff *diff, Text *out) {
    const Prose prose = {out, STYLE_MARKDOWN};
    add_summary(prose, diff);
    add_findings(prose, diff);
    text_add(out, "<details><summary>Every row</summary>\n\n");
    add_every_row(prose, diff);
    text_add(out, "</details>\n");
}

void diff_print_html(const Diff *diff, Text *out) {
    const Prose prose = {out, STYLE_HTML};
    char *summary = summary_of(diff);
    page_begin(out, summary);
    free(summary);
    add_summary(prose, diff);
    if (has_findings(diff))
        prose_heading(prose, 2, "Differences");
    add_findings(prose, diff);
    prose_heading(prose, 2, "Every metric");
    add_every_row(prose, diff);
    page_add_environment(out, "Baseline environment", diff->request.baseline.results);
    page_add_environment(out, "Current environment", diff->request.current.results);
    page_end(out);
}
