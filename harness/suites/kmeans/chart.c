#include "harness/suites/kmeans/chart.h"

#include "base/sort.h"

#include <math.h>

enum { SECOND_PANEL_WIDTH = 340 }; // in pixels

static bool can_show(const ChartAxis *axis, double value) {
    return isfinite(value) && (value > 0 || !axis->logarithmic);
}

void chart_add(Chart *chart, const char *line, const cJSON *row, double x,
               const double y[CHART_PANELS]) {
    if (!row_is_ok(row) || !can_show(&chart->x, x) || !can_show(chart->y, y[0]))
        return;
    Dot dot = {names_number(&chart->lines, line), row_is_on_opencl(row), x, {0}};
    for (size_t panel = 0; panel < CHART_PANELS; panel++)
        dot.y[panel] = can_show(&chart->y[panel], y[panel]) ? y[panel] : NAN;
    APPEND(chart->dots, chart->count, dot);
}

static int along_lines(const void *a, const void *b) {
    const Dot *first = a, *second = b;
    if (first->line != second->line)
        return first->line < second->line ? -1 : 1;
    return compare_doubles(first->x, second->x);
}

static void add_dots(Text *data, const Chart *chart) {
    Text devices = {0};
    text_add(data, "# x, and each panel's y\n$lines << END\n");
    for (const Dot *dot = chart->dots, *end = dot + chart->count; dot < end; dot++) {
        text_add(data, "%.9g %.9g %.9g\n", dot->x, dot->y[0], dot->y[1]);
        if (dot + 1 < end && dot[1].line == dot->line)
            continue;
        text_add(data, "\n\n");
        text_add(&devices, "OpenCL[%zu] = %d\n", dot->line + 1, dot->opencl);
    }
    text_add(data, "END\narray OpenCL[%zu]\n%s", chart->lines.count, devices.bytes);
    plot_add_names(data, "Name", &chart->lines);
    free(devices.bytes);
}

// The first of the axes is x.
static void add_axes(Text *data, const Chart *chart, size_t panels) {
    text_add(data, "Joined = %d\narray Label[%zu]\narray Log[%zu]\n", chart->joined, 1 + panels,
             1 + panels);
    for (size_t i = 0; i <= panels; i++) {
        const ChartAxis *axis = i ? &chart->y[i - 1] : &chart->x;
        text_add(data, "Log[%zu] = %d\nLabel[%zu] = ", i + 1, axis->logarithmic, i + 1);
        plot_add_string(data, axis->label);
    }
}

static Status draw(Chart *chart, size_t panels, const ReportTable *table, Plotter *plotter,
                   Error *error) {
    qsort(chart->dots, chart->count, sizeof *chart->dots, along_lines);
    const size_t width = plot_width_for(&chart->lines) + SECOND_PANEL_WIDTH * (panels - 1);
    Text data = {0};
    text_add(&data, "Width = %zu\n", width);
    add_axes(&data, chart, panels);
    add_dots(&data, chart);
    const Plot plot = {chart->name, "panels.gp", data.bytes, width,
                       plot_height(chart->lines.count)};
    const Status status = plotter_draw(plotter, table, &plot, error);
    free(data.bytes);
    return status;
}

Status chart_finish(Chart *chart, const ReportTable *table, Plotter *plotter, Error *error) {
    bool spread = false, second = false;
    for (size_t i = 0; i < chart->count; i++) {
        spread |= chart->dots[i].x != chart->dots->x;
        second |= !isnan(chart->dots[i].y[1]);
    }
    const Status status = spread ? draw(chart, second ? 2 : 1, table, plotter, error) : STATUS_OK;
    names_destroy(&chart->lines);
    free(chart->dots);
    return status;
}
