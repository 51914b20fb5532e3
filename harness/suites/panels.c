#include "harness/suites/panels.h"

#include "base/sort.h"
#include "harness/report/noise.h"

#include <math.h>
#include <string.h>

enum { SECOND_PANEL_WIDTH = 340 }; // in pixels

static bool can_show(const PanelAxis *axis, double value) {
    return isfinite(value) && (value > 0 || !axis->logarithmic);
}

// Whether the value is one of the row's noisy figures. A count or a score beside them is sound.
static bool is_noisy(const cJSON *row, double value) {
    for (const cJSON *metric = json_first(json_get(row, "metrics")); metric; metric = metric->next)
        if (metric->string && metric->valuedouble == value && figure_is_noisy(row, metric->string))
            return true;
    return false;
}

void panels_add(Panels *panels, const char *line, const cJSON *row, double x,
                const double y[MOST_PANELS]) {
    if (!row_is_ok(row) || !can_show(&panels->x, x) || !can_show(panels->y, y[0]))
        return;
    Dot dot = {names_number(&panels->lines, line), row_is_on_opencl(row), x, {0}, {0}};
    for (size_t panel = 0; panel < MOST_PANELS; panel++) {
        dot.y[panel] = can_show(&panels->y[panel], y[panel]) ? y[panel] : NAN;
        dot.noisy[panel] = is_noisy(row, x) || is_noisy(row, y[panel]);
    }
    APPEND(panels->dots, panels->count, dot);
}

void panels_mark(Panels *panels, const char *name, double x) {
    if (can_show(&panels->x, x) && panels->marks.count < MOST_MARKS)
        panels->mark_places[names_number(&panels->marks, name)] = x;
}

static int along_lines(const void *a, const void *b) {
    const Dot *first = a, *second = b;
    if (first->line != second->line)
        return first->line < second->line ? -1 : 1;
    return compare_doubles(first->x, second->x);
}

static void add_dots(Text *data, const Panels *panels) {
    Text devices = {0};
    bool noisy[MOST_PANELS] = {0};
    text_add(data, "# x, each panel's y, and whether each is noisy\n$lines << END\n");
    for (const Dot *dot = panels->dots, *end = dot + panels->count; dot < end; dot++) {
        text_add(data, "%.9g %.9g %.9g %d %d\n", dot->x, dot->y[0], dot->y[1], dot->noisy[0],
                 dot->noisy[1]);
        noisy[0] |= dot->noisy[0];
        noisy[1] |= dot->noisy[1];
        if (dot + 1 < end && dot[1].line == dot->line)
            continue;
        text_add(data, "\n\n");
        text_add(&devices, "OpenCL[%zu] = %d\n", dot->line + 1, dot->opencl);
    }
    text_add(data, "END\narray OpenCL[%zu]\n%s", panels->lines.count, devices.bytes);
    text_add(data, "array Noisy[2] = [%d, %d]\n", noisy[0], noisy[1]);
    plot_add_names(data, "Name", &panels->lines);
    free(devices.bytes);
}

// The first of the axes is x.
static void add_axes(Text *data, const Panels *panels, size_t count) {
    text_add(data, "Joined = %d\narray Label[%zu]\narray Log[%zu]\n", panels->joined, 1 + count,
             1 + count);
    text_add(data, "WholeX = %d\n", panels->whole_x);
    for (size_t i = 0; i <= count; i++) {
        const PanelAxis *axis = i ? &panels->y[i - 1] : &panels->x;
        text_add(data, "Log[%zu] = %d\n", i + 1, axis->logarithmic);
        plot_add_string(data, phrase("Label[%zu]", i + 1).text, axis->label);
    }
}

static void add_guides(Text *data, const Panels *panels) {
    plot_add_string(data, "Floor", panels->floor ? panels->floor : "");
    text_add(data, "Marks = %zu\narray Place[%d]\n", panels->marks.count, MOST_MARKS);
    for (size_t i = 0; i < panels->marks.count; i++)
        text_add(data, "Place[%zu] = %.9g\n", i + 1, panels->mark_places[i]);
    if (panels->marks.count > 0)
        plot_add_names(data, "Mark", &panels->marks);
}

static Status draw(Panels *panels, size_t count, const ReportTable *table, Plotter *plotter,
                   Error *error) {
    qsort(panels->dots, panels->count, sizeof *panels->dots, along_lines);
    const size_t width = plot_width_for(&panels->lines) + SECOND_PANEL_WIDTH * (count - 1);
    Text data = {0};
    text_add(&data, "Width = %zu\n", width);
    add_axes(&data, panels, count);
    add_guides(&data, panels);
    add_dots(&data, panels);
    const Plot plot = {panels->name, "panels.gp", data.bytes, width,
                       plot_height(panels->lines.count + (panels->floor != NULL))};
    const Status status = plotter_draw(plotter, table, &plot, error);
    free(data.bytes);
    return status;
}

Status panels_finish(Panels *panels, const ReportTable *table, Plotter *plotter, Error *error) {
    bool spread = false, second = false;
    for (size_t i = 0; i < panels->count; i++) {
        spread |= panels->dots[i].x != panels->dots->x;
        second |= !isnan(panels->dots[i].y[1]);
    }
    panels->floor = second ? panels->floor : NULL;
    const Status status =
        spread ? draw(panels, second && !panels->floor ? 2 : 1, table, plotter, error) : STATUS_OK;
    names_destroy(&panels->lines);
    names_destroy(&panels->marks);
    free(panels->dots);
    return status;
}

Status panels_by_family(const Panels *empty, char *(*family_of)(const ReportTable *),
                        void (*add)(Panels *, const ReportTable *), const Report *report,
                        Plotter *plotter, Error *error) {
    Names families = {0};
    Status status = STATUS_OK;
    for (size_t first = 0; first < report->count && status == STATUS_OK; first++) {
        ReportTable heading = report->tables[first];
        heading.caption = family_of(&heading);
        if (heading.caption && names_add(&families, heading.caption)) {
            Panels panels = *empty;
            for (size_t i = first; i < report->count; i++) {
                char *family = family_of(&report->tables[i]);
                if (family && strcmp(family, heading.caption) == 0)
                    add(&panels, &report->tables[i]);
                free(family);
            }
            status = panels_finish(&panels, &heading, plotter, error);
        }
        free(heading.caption);
    }
    names_destroy(&families);
    return status;
}
