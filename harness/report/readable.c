// Tables for people: plain text, Markdown, and a page.
#include "harness/report/formats.h"

#include "harness/model/breaches.h"
#include "harness/model/noise.h"
#include "harness/report/page.h"
#include "harness/report/tuning.h"

#include <math.h>
#include <string.h>

#define ESTIMATE_NOTE "~ marks an estimate: the time of a sample of the queries, scaled up."
#define NOISE_NOTE                                                                                 \
    NOISY_MARK " marks a time that is " NOISY_NOTE ": its samples spread by over 50%, or other "   \
               "work held the processor. Repeat the run on a quieter machine."

typedef struct {
    Column *items;
    size_t count;
    bool spread; // a last column gives the spread of each row's main time
} Columns;

static double main_spread(const cJSON *row) {
    const Column *time = row_main_time(row);
    return time ? row_spread(row, time->metric) : NAN;
}

static Columns shown_columns(const ReportTable *table) {
    Columns shown = {must_allocate(table->suite->column_count, sizeof(Column)), 0, false};
    for (size_t c = 0; c < table->suite->column_count; c++) {
        const Column *column = &table->suite->columns[c];
        bool wanted = !column->optional;
        for (size_t i = 0; i < table->count && !wanted; i++)
            wanted = json_get(json_get(table->rows[i], "metrics"), column->metric) != NULL;
        if (wanted && !column->unlisted)
            shown.items[shown.count++] = *column;
    }
    for (size_t i = 0; i < table->count; i++)
        shown.spread |= isfinite(main_spread(table->rows[i]));
    return shown;
}

// Those that a table has used, and must explain.
typedef struct {
    bool estimate, noisy;
} Marks;

static void add_figure(double value, int decimals, Marks marks, Sheet *sheet) {
    if (isnan(value))
        sheet_add(sheet, "-");
    else
        sheet_add(sheet, "%s%.*f%s", marks.estimate ? "~" : "", decimals, value,
                  marks.noisy ? NOISY_MARK : "");
}

static void add_figures(Columns columns, const cJSON *row, Marks *used, Sheet *sheet) {
    for (const Column *column = columns.items; column < columns.items + columns.count; column++) {
        const Marks marks = {row_is_estimate(row, column->metric),
                             figure_is_noisy(row, column->metric)};
        used->estimate |= marks.estimate;
        used->noisy |= marks.noisy;
        add_figure(row_metric(row, column->metric), column->decimals, marks, sheet);
    }
    if (columns.spread)
        add_figure(100 * main_spread(row), 0, (Marks){0}, sheet);
}

// A row that is not ok shows no figures, and points to its reason. Rows share equal reasons.
static void add_status(Columns columns, const cJSON *row, Names *reasons, Sheet *sheet) {
    sheet_add(sheet, "%s (%zu)", json_text(row, "status"),
              1 + names_number(reasons, json_text(row, "reason")));
    for (size_t i = 1; i < columns.count + columns.spread; i++)
        sheet_add(sheet, "%s", "");
}

static void add_body(const ReportTable *table, Prose prose) {
    const Columns columns = shown_columns(table);
    Sheet sheet = {.columns = 1 + columns.count + columns.spread, .right_aligned = ~1U};
    sheet_add(&sheet, "Method");
    for (const Column *column = columns.items; column < columns.items + columns.count; column++) {
        Text heading = {0};
        column_add_heading(&heading, column);
        sheet_take(&sheet, &heading);
    }
    if (columns.spread)
        sheet_add(&sheet, "Spread (%%)");
    Names reasons = {0};
    Marks marks = {0};
    for (size_t i = 0; i < table->count; i++) {
        sheet_add(&sheet, "%s", json_text(table->rows[i], "method"));
        if (row_is_ok(table->rows[i]))
            add_figures(columns, table->rows[i], &marks, &sheet);
        else
            add_status(columns, table->rows[i], &reasons, &sheet);
    }
    const char *legends[2][2] = {{NULL, NOISE_NOTE}, {ESTIMATE_NOTE, ESTIMATE_NOTE " " NOISE_NOTE}};
    prose_sheet(prose, &sheet, legends[marks.estimate][marks.noisy], &reasons);
    names_destroy(&reasons);
    free(columns.items);
}

static void add_breaches(const ReportTable *table, Prose prose) {
    bool any = false;
    for (size_t i = 0; i < table->count; i++) {
        const cJSON *breach;
        cJSON_ArrayForEach(breach, json_get(table->rows[i], BREACHES_KEY)) {
            char *what = json_value_text(breach);
            char *line =
                formatted("Floor not met by %s: %s", json_text(table->rows[i], "method"), what);
            prose_line(prose, line);
            free(line);
            free(what);
            any = true;
        }
    }
    text_add(prose.out, "%s", any && prose.style == STYLE_TEXT ? "\n" : "");
}

static void add_plots(const Report *report, const ReportTable *table, Text *out) {
    for (size_t i = 0; i < report->picture_count; i++)
        if (report->pictures[i].table == table->number)
            page_add_plot(out, report->pictures[i].name, report->pictures[i].svg);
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
        text_add(prose.out, "%s", prose.style == STYLE_TEXT ? "\n" : "");
        tuning_add_verdicts(table, prose);
        add_body(table, prose);
        add_breaches(table, prose);
        if (table->suite->summarise)
            table->suite->summarise(table, prose);
        if (prose.style == STYLE_HTML)
            add_plots(report, table, prose.out);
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
