// Tables for people: plain text, and Markdown.
#include "harness/report/formats.h"

#include "harness/support/sheet.h"

#include <math.h>
#include <string.h>

#define ESTIMATE_NOTE "~ marks an estimate: the time of a sample of the queries, scaled up."

typedef struct {
    Column *items;
    size_t count;
} Columns;

static Columns shown_columns(const ReportTable *table) {
    Columns shown = {must_allocate(table->suite->column_count, sizeof(Column)), 0};
    for (size_t c = 0; c < table->suite->column_count; c++) {
        const Column *column = &table->suite->columns[c];
        bool wanted = !column->optional;
        for (size_t i = 0; i < table->count && !wanted; i++)
            wanted = json_get(json_get(table->rows[i], "metrics"), column->metric) != NULL;
        if (wanted)
            shown.items[shown.count++] = *column;
    }
    return shown;
}

// Returns whether any figure is an estimate.
static bool add_figures(Columns columns, const cJSON *row, Sheet *sheet) {
    bool estimates = false;
    for (const Column *column = columns.items; column < columns.items + columns.count; column++) {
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
static void add_status(Columns columns, const cJSON *row, Names *reasons, Sheet *sheet) {
    sheet_add(sheet, "%s (%zu)", json_text(row, "status"),
              1 + names_number(reasons, json_text(row, "reason")));
    for (size_t i = 1; i < columns.count; i++)
        sheet_add(sheet, "%s", "");
}

// In Markdown, `markup` goes first and the line is a paragraph.
static void add_line(Text *out, bool markdown, const char *markup, const char *line) {
    text_add(out, "%s", markdown ? markup : "");
    (markdown ? markdown_add : text_add_printable)(out, line);
    text_add(out, "%s", markdown ? "\n\n" : "\n");
}

static void add_body(const ReportTable *table, bool markdown, Text *out) {
    const Columns columns = shown_columns(table);
    Sheet sheet = {.columns = 1 + columns.count, .right_aligned = ~1U};
    sheet_add(&sheet, "Method");
    for (const Column *column = columns.items; column < columns.items + columns.count; column++) {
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
            estimates |= add_figures(columns, table->rows[i], &sheet);
        else
            add_status(columns, table->rows[i], &reasons, &sheet);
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
    free(columns.items);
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
