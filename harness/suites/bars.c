#include "harness/suites/bars.h"

#include "harness/report/noise.h"

#include <math.h>

enum { BAR_ROW = 28, USUAL_PANELS = 2, BAR_PANEL = 260 }; // in pixels

static void add_builds(Text *data, const ReportTable *table, const BarPanel *panels, size_t count,
                       Names *builds) {
    text_add(data, "# each panel's figure or -1 if it has none, on OpenCL, whether each is noisy\n"
                   "$builds << END\n");
    for (size_t i = 0; i < table->count; i++) {
        const cJSON *row = table->rows[i];
        if (!row_is_ok(row) || !isfinite(row_metric(row, panels->metric)) ||
            !names_add(builds, row_name(row, "build")))
            continue;
        for (size_t panel = 0; panel < count; panel++) {
            const double value = row_metric(row, panels[panel].metric);
            text_add(data, "%.9g ", isfinite(value) ? value : -1);
        }
        text_add(data, "%d", row_is_on_opencl(row));
        for (size_t panel = 0; panel < count; panel++)
            text_add(data, " %d", figure_is_noisy(row, panels[panel].metric));
        text_add(data, "\n");
    }
    text_add(data, "END\n");
}

Status bars_draw(const ReportTable *table, const char *name, const BarPanel *panels, size_t count,
                 Plotter *plotter, Error *error) {
    Names builds = {0}, headings = {0};
    Text data = {0};
    add_builds(&data, table, panels, count, &builds);
    for (size_t panel = 0; panel < count; panel++)
        names_add(&headings, panels[panel].heading);
    const size_t width =
        plot_width_for(&builds) + BAR_PANEL * (max_size(count, USUAL_PANELS) - USUAL_PANELS);
    text_add(&data, "Width = %zu\n", width);
    plot_add_names(&data, "Name", &builds);
    plot_add_names(&data, "Heading", &headings);
    const Plot plot = {name, "build.gp", data.bytes, width, PLOT_MARGINS + BAR_ROW * builds.count};
    const Status status = builds.count ? plotter_draw(plotter, table, &plot, error) : STATUS_OK;
    free(data.bytes);
    names_destroy(&builds);
    names_destroy(&headings);
    return status;
}
