// What the suite's plots show.
#include "harness/suites/kmeans/kmeans.h"

#include "harness/suites/bars.h"
#include "harness/suites/panels.h"
#include "harness/suites/scaling.h"

#include <math.h>

static Status plot_quality(const ReportTable *table, Plotter *plotter, Error *error) {
    double least = INFINITY;
    for (size_t i = 0; i < table->count; i++)
        if (row_is_ok(table->rows[i]) && row_metric(table->rows[i], "inertia") < least)
            least = row_metric(table->rows[i], "inertia");
    Panels panels = {.name = "quality",
                     .x = {"Fit (ms)", true},
                     .y = {{"Inertia above the least (%)", false}, {"Silhouette", false}}};
    for (size_t i = 0; i < table->count; i++) {
        const cJSON *row = table->rows[i];
        panels_add(&panels, row_name(row, "series"), row, row_metric(row, "fit_ms"),
                   (const double[]){100 * (row_metric(row, "inertia") / least - 1),
                                    row_metric(row, "silhouette")});
    }
    return panels_finish(&panels, table, plotter, error);
}

static Status plot_drift(const ReportTable *table, Plotter *plotter, Error *error) {
    const Phrase recall = phrase("Recall@%zu", json_size(table->rows[0], "k"));
    Panels panels = {.name = "drift",
                     .x = {"Rows added since the first fit", false},
                     .y = {{recall.text, false}, {"Candidates ranked by a lookup", false}},
                     .joined = true};
    for (size_t i = 0; i < table->count; i++) {
        const cJSON *row = table->rows[i];
        Text line = {0};
        text_add(&line, "%s", row_name(row, "build"));
        if (json_size(row, "related") > 0)
            text_add(&line, "-related=%zu", json_size(row, "related"));
        text_add(&line, " (%s)", json_text(row, "mode"));
        panels_add(&panels, line.bytes, row, (double)json_size(row, "added"),
                   (const double[]){row_metric(row, "recall"), row_metric(row, "candidates")});
        free(line.bytes);
    }
    return panels_finish(&panels, table, plotter, error);
}

static bool is_of_lookups(const ReportTable *table) {
    return json_get(table->rows[0], "k") != NULL;
}

Status kmeans_plot(const ReportTable *table, Plotter *plotter, Error *error) {
    static const BarPanel costs[] = {{"fit_ms", "Fit (ms)"},
                                     {"iteration_ms", "Iteration (ms)"},
                                     {"extra_mb", "Extra memory (MB)"}};
    static const BarPanel speed_up = {"speed_up", "OpenCL's speed-up: the CPU's time over its own"};
    if (is_of_lookups(table))
        return plot_drift(table, plotter, error);
    TRY(bars_draw(table, "fit", costs, COUNT_OF(costs), plotter, error));
    TRY(bars_draw(table, "speed-up", &speed_up, 1, plotter, error));
    return plot_quality(table, plotter, error);
}

// A new string that tables share if their data differs only in size; NULL if they show no fits.
static char *family_of(const ReportTable *table) {
    if (table->suite != &kmeans_suite || is_of_lookups(table))
        return NULL;
    const cJSON *dataset = json_get(table->rows[0], "dataset");
    const char *generator = json_text(dataset, "generator");
    return formatted("%s: %zu dimensions, %s", *generator ? generator : json_text(dataset, "name"),
                     json_size(dataset, "dim"), json_text(dataset, "metric"));
}

// A line follows a variant or a program, whatever its clusters at each size.
static void add_sizes(Panels *panels, const ReportTable *table) {
    for (size_t i = 0; i < table->count; i++) {
        const cJSON *row = table->rows[i];
        const char *variant = json_text(json_get(row, "params"), "variant");
        char *line = formatted("%s, %s",
                               *variant ? variant : json_text(json_get(row, "environment"), "peer"),
                               json_text(row, "device"));
        panels_add(panels, line, row, (double)json_size(json_get(row, "dataset"), "n"),
                   (const double[]){row_metric(row, "iteration_ms"), row_metric(row, "speed_up")});
        free(line);
    }
}

Status kmeans_plot_across(const Report *report, Plotter *plotter, Error *error) {
    const Panels empty = {
        .name = "sizes",
        .x = {"Points", true},
        .y = {{"Iteration (ms)", true}, {"OpenCL's speed-up over the CPU", false}},
        .joined = true};
    TRY(scaling_plot(report, &kmeans_suite, "iteration_ms", plotter, error));
    return panels_by_family(&empty, family_of, add_sizes, report, plotter, error);
}
