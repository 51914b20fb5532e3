// Tables for people: plain text, and Markdown.
#include "harness/report/formats.h"

#include "harness/support/sheet.h"

#include <math.h>
#include <string.h>

#define ESTIMATE_NOTE "~ marks an estimate: the time of a sample of the queries, scaled up."

// Returns whether any figure is an estimate.
static bool add_figures(const Suite *suite, const cJSON *row, Sheet *sheet) {
    bool estimates = false;
    for (const Column *column = suite->columns; column < suite->columns + suite->column_count;
         column++) {
        const double value = json_number(json_get(row, "metrics"), column->metric);
        const bool estimate = row_is_estimate(row, column->metric);
        estimates |= estimate;
        if (isnan(value))
            sheet_add(sheet, "-");
        else
            sheet_add(sheet, "%s%.*f", estimate ? "~" : "", column->decimals, value);
    }
    return estimates;
}

// A row that is not ok shows no figures, and points to its reason. Rows share equal reasons.
static void add_status(const Suite *suite, const cJSON *row, Names *reasons, Sheet *sheet) {
    sheet_add(sheet, "%s (%zu)", json_text(row, "status"),
              1 + names_number(reasons, json_text(row, "reason")));
    for (size_t i = 1; i < suite->column_count; i++)
        sheet_add(sheet, "%s", "");
}

// In Markdown, `markup` goes first and the line is a paragraph.
static void add_line(Text *out, bool markdown, const char *markup, const char *line) {
    text_add(out, "%s", markdown ? markup : "");
    (markdown ? markdown_add : text_add_printable)(out, line);
    text_add(out, "%s", markdown ? "\n\n" : "\n");
}

static void add_body(const ReportTable *table, bool markdown, Text *out) {
    const Suite *suite = table->suite;
    Sheet sheet = {.columns = 1 + suite->column_count, .right_aligned = ~1U};
    sheet_add(&sheet, "Method");
    for (const Column *column = suite->columns; column < suite->columns + suite->column_count;
         column++) {
        if (column->unit)
            sheet_add(&sheet, "%s (%s)", column->heading, column->unit);
        else
            sheet_add(&sheet, "%s", column->heading);
    }
    Names reasons = {0};
    bool estimates = false;
    for (size_t i = 0; i < table->count; i++) {
        sheet_add(&sheet, "%s", json_text(table->rows[i], "method"));
        if (row_is_ok(table->rows[i]))
            estimates |= add_figures(suite, table->rows[i], &sheet);
        else
            add_status(suite, table->rows[i], &reasons, &sheet);
    }
    sheet_finish(&sheet, markdown, out);
    text_add(out, "\n");
    if (estimates)
        add_line(out, markdown, "", ESTIMATE_NOTE);
    for (size_t i = 0; i < reasons.count; i++) {
        text_add(out, "(%zu) ", i + 1);
        add_line(out, markdown, "", reasons.names[i]);
    }
    text_add(out, "%s", !markdown && (estimates || reasons.count) ? "\n" : "");
    names_destroy(&reasons);
}

static void print_tables(const Report *report, bool markdown, Text *out) {
    const char *title = "";
    for (const ReportTable *table = report->tables; table < report->tables + report->count;
         table++) {
        if (*table->title && strcmp(table->title, title) != 0) {
            add_line(out, markdown, "# ", table->title);
            text_add(out, "%s", markdown ? "" : "\n");
        }
        title = table->title;
        add_line(out, markdown, "## ", table->caption);
        for (size_t i = 0; i < table->hardware.count; i++)
            add_line(out, markdown, "", table->hardware.names[i]);
        text_add(out, "%s", markdown ? "" : "\n");
        add_body(table, markdown, out);
    }
}

void print_text(const Report *report, Text *out) {
    print_tables(report, false, out);
}

void print_markdown(const Report *report, Text *out) {
    print_tables(report, true, out);
}
