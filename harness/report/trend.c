#include "harness/report/trend.h"

#include <math.h>

enum { COMMIT_LETTERS = 7 };

typedef struct {
    const cJSON *row;
    size_t run; // from 0
} TrendPoint;

// The rows of one caption, over all runs.
typedef struct {
    ReportTable table; // the first run's, with the hardware of every run
    TrendPoint *points;
    size_t count;
} Trend;

typedef struct {
    Trend *trends;
    size_t count;
    const char **commits; // of each run
    size_t run_count;
} History;

static void add_table(History *history, Names *captions, const ReportTable *table) {
    const size_t number = names_number(captions, table->subject);
    if (number >= history->count)
        APPEND(history->trends, history->count,
               (Trend){.table = {.suite = table->suite,
                                 .number = table->number,
                                 .title = table->title,
                                 .caption = table->caption}});
    names_add_all(&history->trends[number].table.hardware, &table->hardware);
}

// A run ends where one of its keys comes again.
static History history_create(const Report *report) {
    History history = {0};
    Names captions = {0}, keys = {0};
    for (size_t i = 0; i < report->count; i++)
        add_table(&history, &captions, &report->tables[i]);
    for (size_t i = 0; i < report->results->count; i++) {
        const cJSON *row = report->results->rows[i];
        if (!*json_text(row, "key"))
            continue;
        if (history.run_count == 0 || !names_add(&keys, json_text(row, "key"))) {
            names_destroy(&keys);
            names_add(&keys, json_text(row, "key"));
            APPEND(history.commits, history.run_count,
                   json_text(json_get(row, "environment"), "commit"));
        }
        const size_t number = names_take(&captions, row_subject(row));
        if (number < history.count)
            APPEND(history.trends[number].points, history.trends[number].count,
                   (TrendPoint){row, history.run_count - 1});
    }
    names_destroy(&captions);
    names_destroy(&keys);
    return history;
}

static void history_destroy(History *history) {
    for (size_t i = 0; i < history->count; i++) {
        names_destroy(&history->trends[i].table.hardware);
        free(history->trends[i].points);
    }
    free(history->trends);
    free(history->commits);
}

typedef struct {
    const cJSON *latest;
    Text points;
    size_t last_run, count;
} TrendLine;

// A line follows a key, since a retuned default changes the label. A build has only its label.
static TrendLine *collect_lines(const Trend *trend, const Column *column, size_t *count) {
    TrendLine *lines = NULL;
    Names identities = {0};
    for (size_t i = 0; i < trend->count; i++) {
        const TrendPoint *point = &trend->points[i];
        const double value = row_metric(point->row, column->metric);
        if (!row_is_ok(point->row) || !isfinite(value))
            continue;
        const size_t number =
            names_number(&identities, row_name(point->row, column->of_build ? "build" : "key"));
        if (number >= *count)
            APPEND(lines, *count, (TrendLine){0});
        TrendLine *line = &lines[number];
        if (line->count > 0 && line->last_run == point->run)
            continue;
        const bool gap = line->count > 0 && line->last_run + 1 < point->run;
        text_add(&line->points, "%s%zu %.9g\n", gap ? "\n" : "", point->run + 1, value);
        *line = (TrendLine){point->row, line->points, point->run, line->count + 1};
    }
    names_destroy(&identities);
    return lines;
}

static void add_axes(Text *data, const History *history, const Column *column) {
    plot_add_string(data, "Heading", column_heading(column).text);
    text_add(data, "array Commit[%zu]\n", history->run_count);
    for (size_t i = 0; i < history->run_count; i++)
        plot_add_string(data, phrase("Commit[%zu]", i + 1).text,
                        phrase("%.*s", COMMIT_LETTERS, history->commits[i]).text);
}

static void add_lines(Text *data, const TrendLine *lines, size_t count, const Column *column,
                      Names *legend) {
    text_add(data, "# run, value\n$lines << END\n");
    for (size_t i = 0; i < count; i++)
        text_add(data, "%s\n\n", lines[i].points.bytes);
    text_add(data, "END\narray Name[%zu]\narray OpenCL[%zu]\n", count, count);
    for (size_t i = 0; i < count; i++) {
        const cJSON *row = lines[i].latest;
        const char *name =
            names_keep(legend, "%s%s", row_name(row, column->of_build ? "build" : "method"),
                       row_is_estimate(row, column->metric) ? ", estimated" : "");
        text_add(data, "OpenCL[%zu] = %d\n", i + 1, row_is_on_opencl(row));
        plot_add_string(data, phrase("Name[%zu]", i + 1).text, name);
    }
}

static Status draw_trend(const History *history, const Trend *trend, const Column *column,
                         Plotter *plotter, Error *error) {
    size_t count = 0;
    TrendLine *lines = collect_lines(trend, column, &count);
    bool repeated = false;
    for (size_t i = 0; i < count; i++)
        repeated |= lines[i].count > 1;
    Status status = STATUS_OK;
    if (repeated) {
        Text data = {0};
        Names legend = {0};
        add_axes(&data, history, column);
        add_lines(&data, lines, count, column, &legend);
        const Phrase name = phrase("trend-%s", column->metric);
        const Plot plot = {name.text, "trend.gp", data.bytes, plot_width_for(&legend),
                           plot_height(count)};
        status = plotter_draw(plotter, &trend->table, &plot, error);
        names_destroy(&legend);
        free(data.bytes);
    }
    for (size_t i = 0; i < count; i++)
        free(lines[i].points.bytes);
    free(lines);
    return status;
}

Status trends_draw(const Report *report, Plotter *plotter, Error *error) {
    History history = history_create(report);
    Status status = STATUS_OK;
    for (const Trend *trend = history.trends; trend < history.trends + history.count; trend++)
        for (size_t c = 0; c < trend->table.suite->column_count; c++)
            if (!trend->table.suite->columns[c].derived)
                TRY_OR_DONE(
                    draw_trend(&history, trend, &trend->table.suite->columns[c], plotter, error));
done:
    history_destroy(&history);
    return status;
}
