// The data behind the suite's plots. The scripts in plots/ draw it.
#include "harness/suites/ann/ann.h"

#include "harness/suites/ann/curves.h"
#include "harness/suites/bars.h"
#include "harness/suites/scaling.h"

#include <string.h>

// Defines Target, which is 0 unless the rows are a tuning's, and $winner.
static void add_tuning(Text *data, const Curves *curves) {
    const double target = json_number(json_get(curves->points->row, "tune"), "target");
    text_add(data, "Target = %.9g\n$winner << END\n", target > 0 && target <= 1 ? target : 0);
    for (const CurvePoint *point = curves->points; point < curves->points + curves->count; point++)
        if (json_is_true(json_get(point->row, "tune"), "winner"))
            text_add(data, "%.9g %.9g\n", point->recall, point->qps);
    text_add(data, "END\n");
}

// Draws recall against the parameter `swept`, or if that is NULL, against speed. Against the batch
// size, it draws latency instead.
static Status plot_curves(const ReportTable *table, const char *mode, const char *swept,
                          Names *styles, Plotter *plotter, Error *error) {
    Curves curves = curves_collect(table, mode, swept);
    if (!curves.points)
        return STATUS_OK;
    static const char *const recall[] = {"recall", "qps"}, *const latency[] = {"latency_p50_ms",
                                                                               "latency_p99_ms"};
    const bool of_batch = swept && strcmp(swept, "batch") == 0;
    Text data = {0};
    if (!of_batch) {
        text_add(&data, "K = %zu\n", json_size(table->rows[0], "k"));
        plot_add_string(&data, "Swept", swept ? swept : "");
    }
    curves_add_points(&data, &curves, of_batch ? latency : recall, styles);
    if (swept) {
        curves_add_swept_values(&data, &curves);
    } else {
        add_tuning(&data, &curves);
        curves_add_front(&data, &curves);
    }
    const Phrase name = phrase("%s-%s", mode, swept ? swept : "pareto");
    const Plot plot = {of_batch ? "latency" : name.text,
                       of_batch ? "latency.gp"
                       : swept  ? "sweep.gp"
                                : "pareto.gp",
                       data.bytes, plot_width_for(&curves.series),
                       plot_height(curves.series.count)};
    const Status status = plotter_draw(plotter, table, &plot, error);
    free(data.bytes);
    curves_destroy(&curves);
    return status;
}

static bool sizes_differ(const Curves *curves) {
    for (size_t i = 1; i < curves->count; i++)
        if (row_metric(curves->points[i].row, "size_mb") !=
            row_metric(curves->points->row, "size_mb"))
            return true;
    return false;
}

static Status plot_sizes(const ReportTable *table, const char *mode, Names *styles,
                         Plotter *plotter, Error *error) {
    Curves curves = curves_collect_builds(table, mode);
    Status status = STATUS_OK;
    if (sizes_differ(&curves)) {
        Text data = {0};
        text_add(&data, "K = %zu\n", json_size(table->rows[0], "k"));
        curves_add_points(&data, &curves, (const char *const[]){"recall", "size_mb"}, styles);
        const Phrase name = phrase("%s-size", mode);
        const Plot plot = {name.text, "size.gp", data.bytes, plot_width_for(&curves.series),
                           plot_height(curves.series.count)};
        status = plotter_draw(plotter, table, &plot, error);
        free(data.bytes);
    }
    curves_destroy(&curves);
    return status;
}

Status ann_plot(const ReportTable *table, Plotter *plotter, Error *error) {
    static const BarPanel costs[] = {{"build_ms", "Build (ms)"}, {"size_mb", "Size (MB)"}};
    Names modes = {0}, swept = {0}, styles = {0};
    for (size_t i = 0; i < table->count; i++) {
        names_add(&modes, json_text(table->rows[i], "mode"));
        const char *name = json_text(table->rows[i], "swept");
        if (*name && strcmp(name, "batch") != 0)
            names_add(&swept, name);
    }
    Status status;
    for (size_t m = 0; m < modes.count; m++) {
        TRY_OR_DONE(plot_curves(table, modes.names[m], NULL, &styles, plotter, error));
        for (size_t s = 0; s < swept.count; s++)
            TRY_OR_DONE(
                plot_curves(table, modes.names[m], swept.names[s], &styles, plotter, error));
        TRY_OR_DONE(plot_sizes(table, modes.names[m], &styles, plotter, error));
    }
    TRY_OR_DONE(plot_curves(table, "query", "batch", &styles, plotter, error));
    TRY_OR_DONE(bars_draw(table, "build", costs, COUNT_OF(costs), plotter, error));
done:
    names_destroy(&modes);
    names_destroy(&swept);
    names_destroy(&styles);
    return status;
}

Status ann_plot_across(const Report *report, Plotter *plotter, Error *error) {
    return scaling_plot(report, &ann_suite, "query_ms", plotter, error);
}
