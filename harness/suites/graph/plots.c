// What the suite's plots show.
#include "harness/suites/graph/graph.h"

#include "harness/suites/bars.h"
#include "harness/suites/panels.h"
#include "harness/suites/scaling.h"

#include <math.h>
#include <string.h>

// A bar stands for one build, so there are no bars where a build's rows sweep a parameter.
static Status plot_costs(const ReportTable *table, Plotter *plotter, Error *error) {
    static const BarPanel whole[] = {{"time_ms", "Time (ms)"}, {"memory_mb", "Memory (MB)"}};
    static const BarPanel stages[] = {{"generate_ms", "Generate (ms)"},
                                      {"sort_ms", "Sort (ms)"},
                                      {"filter_ms", "Filter (ms)"},
                                      {"iterate_ms", "Iterate (ms)"}};
    for (size_t i = 0; i < table->count; i++)
        if (row_sweeps(table->rows[i], "delta") || row_sweeps(table->rows[i], "batch_size"))
            return STATUS_OK;
    TRY(bars_draw(table, "time", whole, COUNT_OF(whole), plotter, error));
    return bars_draw(table, "stages", stages, COUNT_OF(stages), plotter, error);
}

static Status plot_delta(const ReportTable *table, Plotter *plotter, Error *error) {
    Panels panels = {.name = "delta",
                     .x = {"Delta", true},
                     .y = {{"Time (ms)", true}, {"Work relative to Dijkstra's", true}},
                     .joined = true};
    for (size_t i = 0; i < table->count; i++) {
        const cJSON *row = table->rows[i];
        const bool automatic = json_number(json_get(row, "params"), "delta") == 0;
        char *line = formatted("%s%s", row_name(row, "series"), automatic ? ", auto" : "");
        if (row_sweeps(row, "delta"))
            panels_add(&panels, line, row, row_metric(row, "delta"),
                       (const double[]){row_metric(row, "time_ms"), row_metric(row, "work")});
        free(line);
    }
    return panels_finish(&panels, table, plotter, error);
}

// Of a sweep, only the automatic delta is drawn.
static Status plot_frontier(const ReportTable *table, Plotter *plotter, Error *error) {
    Panels panels = {.name = "frontier",
                     .x = {"Round", graph_algorithm_in(table->rows[0]) == &sssp_algorithm},
                     .y = {{"Vertices in the frontier", true}},
                     .joined = true};
    for (size_t i = 0; i < table->count; i++) {
        const cJSON *row = table->rows[i];
        if (row_sweeps(row, "delta") && json_number(json_get(row, "params"), "delta") > 0)
            continue;
        for (const cJSON *point = json_first(json_get(row, "frontier")); point; point = point->next)
            panels_add(&panels, row_name(row, "method"), row,
                       cJSON_GetNumberValue(cJSON_GetArrayItem(point, 0)),
                       (const double[]){cJSON_GetNumberValue(cJSON_GetArrayItem(point, 1)), NAN});
    }
    return panels_finish(&panels, table, plotter, error);
}

static Status plot_updates(const ReportTable *table, Plotter *plotter, Error *error) {
    Panels panels = {
        .name = "updates",
        .x = {"The number of edges that each batch inserts or deletes", true},
        .y = {{"Millions of updates a second", true}, {"Speed-up over a rebuild", true}},
        .joined = true};
    for (size_t i = 0; i < table->count; i++) {
        const cJSON *row = table->rows[i];
        panels_add(&panels, row_name(row, "series"), row,
                   json_number(json_get(row, "params"), "batch_size"),
                   (const double[]){row_metric(row, "million_updates_per_s"),
                                    row_metric(row, "rebuild_ms") / row_metric(row, "update_ms")});
    }
    return panels_finish(&panels, table, plotter, error);
}

// A line follows a method over the graphs of one type of index. Its rows' names end in the index's
// parameters, which are left out.
static char *line_of_index(const cJSON *row) {
    const char *name = row_name(row, "method"),
               *index = json_text(json_get(row, "dataset"), "index");
    const char *found = *row_dataset_variant(row) ? strstr(name, index) : NULL;
    if (!found)
        return formatted("%s", name);
    return formatted("%.*s%s", (int)((size_t)(found - name) + strcspn(index, " ,")), name,
                     found + strlen(index));
}

static Status plot_recall(const ReportTable *table, Plotter *plotter, Error *error) {
    bool labelled = false;
    for (size_t i = 0; i < table->count; i++)
        labelled |= isfinite(row_metric(table->rows[i], "adjusted_rand"));
    Panels panels = {
        .name = "recall",
        .x = {"Recall of the kNN graph", false},
        .y = {{labelled ? "Adjusted Rand index" : "Modularity", false}, {"Communities", true}},
        .joined = true};
    for (size_t i = 0; i < table->count; i++) {
        const cJSON *row = table->rows[i];
        char *line = line_of_index(row);
        panels_add(&panels, line, row, row_metric(row, "knn_recall"),
                   (const double[]){row_metric(row, labelled ? "adjusted_rand" : "modularity"),
                                    row_metric(row, "communities")});
        free(line);
    }
    return panels_finish(&panels, table, plotter, error);
}

Status graph_plot(const ReportTable *table, Plotter *plotter, Error *error) {
    TRY(plot_costs(table, plotter, error));
    TRY(plot_delta(table, plotter, error));
    TRY(plot_updates(table, plotter, error));
    TRY(plot_recall(table, plotter, error));
    return plot_frontier(table, plotter, error);
}

// A new string that tables share if they have one algorithm, on graphs of one generator.
static char *family_of(const ReportTable *table) {
    const cJSON *dataset = json_get(table->rows[0], "dataset");
    const Algorithm *algorithm = graph_algorithm_in(table->rows[0]);
    if (table->suite != &graph_suite || !algorithm || !*json_text(dataset, "generator"))
        return NULL;
    Text family = {0};
    text_add(&family, "%s on %s", algorithm->label, json_text(dataset, "generator"));
    if (json_get(dataset, "k"))
        text_add(&family, ": %zu dimensions, %s, k = %zu", json_size(dataset, "dim"),
                 json_text(dataset, "metric"), json_size(dataset, "k"));
    text_add(&family, "%s", json_is_true(dataset, "directed") ? ", directed" : "");
    return text_take(&family);
}

static void add_scales(Panels *panels, const ReportTable *table) {
    for (size_t i = 0; i < table->count; i++) {
        const cJSON *row = table->rows[i];
        panels_add(panels, row_name(row, "method"), row,
                   log2((double)json_size(json_get(row, "dataset"), "n")),
                   (const double[]){row_metric(row, "time_ms"), row_metric(row, "speed_up")});
    }
}

Status graph_plot_across(const Report *report, Plotter *plotter, Error *error) {
    const Panels empty = {.name = "scales",
                          .x = {"Scale: log2 of the vertices", false},
                          .y = {{"Time (ms)", true}, {"OpenCL's speed-up over the CPU", false}},
                          .joined = true};
    TRY(scaling_plot(report, &graph_suite, "time_ms", plotter, error));
    return panels_by_family(&empty, family_of, add_scales, report, plotter, error);
}
