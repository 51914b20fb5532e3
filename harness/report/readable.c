// Tables for people: plain text, Markdown, and a page.
#include "harness/report/formats.h"

#include "harness/config/breaches.h"
#include "harness/report/noise.h"
#include "harness/report/page.h"
#include "harness/report/tuning.h"

#include <math.h>
#include <string.h>

#define ESTIMATE_NOTE "~ marks an estimate: the time of a sample of the queries, scaled up."
#define NOISE_NOTE                                                                                 \
    NOISY_MARK " marks a time that is " NOISY_NOTE ": its samples spread by over 50%, or other "   \
               "work held the processor. Repeat the run on a quieter machine."

static double main_spread(const cJSON *row) {
    const Column *time = row_main_time(row);
    return time ? row_spread(row, time->metric) : NAN;
}

static bool is_shown(const ReportTable *table, const Column *column) {
    bool wanted = !column->optional;
    for (size_t i = 0; i < table->count && !wanted; i++)
        wanted = json_get(json_get(table->rows[i], "metrics"), column->metric) != NULL;
    return wanted && !column->unlisted;
}

// A table while it is filled.
typedef struct {
    Sheet sheet;
    const Column **columns;
    size_t column_count;
    bool spread;          // a last column gives the spread of each row's main time
    bool estimate, noisy; // a figure has this mark, which the legend must explain
} TableBody;

static void add_figures(TableBody *body, const cJSON *row) {
    for (size_t c = 0; c < body->column_count; c++) {
        const Column *column = body->columns[c];
        const double value = row_metric(row, column->metric);
        const bool estimate = row_is_estimate(row, column->metric),
                   noisy = figure_is_noisy(row, column->metric);
        body->estimate |= estimate;
        body->noisy |= noisy;
        sheet_add(&body->sheet, "%s%s", phrase_figure(value, column->decimals, estimate).text,
                  noisy && !isnan(value) ? NOISY_MARK : "");
    }
    if (body->spread)
        sheet_add(&body->sheet, "%s", phrase_figure(100 * main_spread(row), 0, false).text);
}

// A row that is not ok shows no figures, and points to its reason. Rows share equal reasons.
static void add_body(const ReportTable *table, Prose prose) {
    TableBody body = {.sheet.right_aligned = ~1U};
    SHEET_ADD_COLUMNS(&body.sheet, "Method");
    for (size_t c = 0; c < table->suite->column_count; c++) {
        const Column *column = &table->suite->columns[c];
        if (is_shown(table, column)) {
            APPEND(body.columns, body.column_count, column);
            SHEET_ADD_COLUMNS(&body.sheet, column_heading(column).text);
        }
    }
    for (size_t i = 0; i < table->count; i++)
        body.spread |= isfinite(main_spread(table->rows[i]));
    if (body.spread)
        SHEET_ADD_COLUMNS(&body.sheet, "Spread (%)");
    Names reasons = {0};
    for (size_t i = 0; i < table->count; i++) {
        const cJSON *row = table->rows[i];
        sheet_add(&body.sheet, "%s", json_text(row, "method"));
        if (row_is_ok(row))
            add_figures(&body, row);
        else
            sheet_add_noted(&body.sheet, json_text(row, "status"), json_text(row, "reason"),
                            &reasons);
        sheet_end_row(&body.sheet);
    }
    const char *legends[2][2] = {{NULL, NOISE_NOTE}, {ESTIMATE_NOTE, ESTIMATE_NOTE " " NOISE_NOTE}};
    prose_sheet(prose, &body.sheet, legends[body.estimate][body.noisy], &reasons);
    names_destroy(&reasons);
    free(body.columns);
}

static void add_breaches(const ReportTable *table, Prose prose) {
    const size_t length_before = prose.out->length;
    for (size_t i = 0; i < table->count; i++) {
        for (const cJSON *breach = json_first(json_get(table->rows[i], BREACHES_KEY)); breach;
             breach = breach->next) {
            char *what = json_value_text(breach);
            prose_format(prose, "Floor not met by %s: %s", json_text(table->rows[i], "method"),
                         what);
            free(what);
        }
    }
    if (prose.out->length > length_before)
        prose_end_paragraph(prose);
}

static void print_tables(const Report *report, Prose prose) {
    const char *title = "";
    for (const ReportTable *table = report->tables; table < report->tables + report->count;
         table++) {
        if (*table->title && strcmp(table->title, title) != 0)
            prose_heading(prose, 1, table->title);
        title = table->title;
        prose_heading(prose, 2, table->caption);
        for (size_t i = 0; i < table->hardware.count; i++)
            prose_line(prose, table->hardware.names[i]);
        for (size_t i = 0; i < table->peers.count; i++)
            prose_line(prose, table->peers.names[i]);
        prose_end_paragraph(prose);
        tuning_add_verdicts(table, prose);
        add_body(table, prose);
        add_breaches(table, prose);
        if (table->suite->summarise)
            table->suite->summarise(table, prose);
        for (size_t i = 0; i < report->picture_count && prose.style == STYLE_HTML; i++)
            if (report->pictures[i].table == table->number)
                page_add_plot(prose.out, report->pictures[i].name, report->pictures[i].svg);
    }
}

void print_text(const Report *report, Text *out) {
    print_tables(report, (Prose){out, STYLE_TEXT});
}

void print_markdown(const Report *report, Text *out) {
    print_tables(report, (Prose){out, STYLE_MARKDOWN});
}

void print_html(const Report *report, Text *out) {
    page_begin(out, report->count && *report->tables->title ? report->tables->title : "anngrid");
    print_tables(report, (Prose){out, STYLE_HTML});
    page_add_environment(out, "Environment", report->results);
    page_end(out);
}
