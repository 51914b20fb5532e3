// The data behind the suite's plots. The scripts in plots/ draw it.
#include "harness/suites/ann/ann.h"

#include "base/sort.h"
#include "harness/report/plotter.h"
#include "harness/report/table.h"

#include <math.h>
#include <string.h>

// In pixels.
enum { PLOT_WIDTH = 900, PLOT_HEIGHT = 540, LEGEND_ROW = 22, BAR_ROW = 28, MARGINS = 170 };
enum { LETTER_WIDTH = 8, USUAL_NAME_LETTERS = 26, MOST_NAME_LETTERS = 100 };

typedef struct {
    const cJSON *row;
    size_t series;
    double swept, recall, qps;
} Point;

// The measured rows of one mode, perhaps only those that sweep one parameter.
typedef struct {
    Point *points; // by series, and then by the swept value
    size_t count;
    Names series;
} Curves;

static double metric(const cJSON *row, const char *name) {
    return json_number(json_get(row, "metrics"), name);
}

static const char *text_or_method(const cJSON *row, const char *name) {
    return json_text(row, *json_text(row, name) ? name : "method");
}

static int along_curves(const void *a, const void *b) {
    const Point *first = a, *second = b;
    if (first->series != second->series)
        return first->series < second->series ? -1 : 1;
    return compare_doubles(first->swept, second->swept);
}

static Curves collect_curves(const ReportTable *table, const char *mode, const char *swept) {
    Curves curves = {0};
    for (size_t i = 0; i < table->count; i++) {
        const cJSON *row = table->rows[i];
        Point point = {row, 0, json_number(json_get(row, "params"), json_text(row, "swept")),
                       metric(row, "recall"), metric(row, "qps")};
        const bool wanted =
            strcmp(json_text(row, "mode"), mode) == 0 &&
            (!swept || (strcmp(json_text(row, "swept"), swept) == 0 && isfinite(point.swept)));
        if (!wanted || !row_is_ok(row) ||
            !(point.recall >= 0 && point.recall <= 1 && point.qps > 0 && isfinite(point.qps)))
            continue;
        char *name = formatted("%s%s", text_or_method(row, "series"),
                               row_is_estimate(row, "qps") ? ", estimated" : "");
        point.series = names_number(&curves.series, name);
        free(name);
        APPEND(curves.points, curves.count, point);
    }
    if (curves.points)
        qsort(curves.points, curves.count, sizeof *curves.points, along_curves);
    return curves;
}

static void curves_destroy(Curves *curves) {
    free(curves->points);
    names_destroy(&curves->series);
}

static size_t width_for(const Names *names) {
    size_t letters = USUAL_NAME_LETTERS;
    for (size_t i = 0; i < names->count; i++)
        letters = max_size(letters, strnlen(names->names[i], MOST_NAME_LETTERS));
    return PLOT_WIDTH + LETTER_WIDTH * (letters - USUAL_NAME_LETTERS);
}

// One method keeps its colour and symbol on both devices, and in every plot of its table.
static size_t style_number(Names *styles, const cJSON *row) {
    Text identity = {0};
    text_add(&identity, "%s", json_text(row, "type"));
    const cJSON *params = json_get(row, "params");
    for (const cJSON *param = cJSON_IsObject(params) ? params->child : NULL; param;
         param = param->next)
        if (strcmp(param->string, json_text(row, "swept")) != 0 &&
            !param_find(&device_params, param->string))
            text_add(&identity, " %g", param->valuedouble);
    const size_t number = names_number(styles, identity.bytes);
    free(identity.bytes);
    return number;
}

static bool on_opencl(const cJSON *row) {
    return strcmp(json_text(row, "device"), "cpu") != 0;
}

static void add_curves(Text *data, const Curves *curves, Names *styles) {
    Text declarations = {0};
    text_add(&declarations, "array Name[%zu]\narray Style[|Name|]\narray OpenCL[|Name|]\n",
             curves->series.count);
    text_add(data, "# swept value, recall, queries per second\n$curves << END\n");
    for (const Point *point = curves->points; point < curves->points + curves->count; point++) {
        if (point == curves->points || point[-1].series != point->series) {
            const size_t number = point->series + 1;
            text_add(data, "%s", number > 1 ? "\n\n" : "");
            text_add(&declarations, "Style[%zu] = %zu; OpenCL[%zu] = %d; Name[%zu] = ", number,
                     style_number(styles, point->row), number, on_opencl(point->row), number);
            plot_add_string(&declarations, curves->series.names[point->series]);
        }
        text_add(data, "%.9g %.9g %.9g\n", isfinite(point->swept) ? point->swept : 0, point->recall,
                 point->qps);
    }
    text_add(data, "END\n%s", declarations.bytes);
    free(declarations.bytes);
}

static int best_recall_first(const void *a, const void *b) {
    const Point *first = a, *second = b;
    if (first->recall != second->recall)
        return first->recall > second->recall ? -1 : 1;
    return compare_doubles(second->qps, first->qps);
}

// The points that no other beats on both recall and speed. Reorders the curves' points.
static void add_front(Text *data, Curves *curves) {
    qsort(curves->points, curves->count, sizeof *curves->points, best_recall_first);
    text_add(data, "# recall, queries per second\n$front << END\n");
    double fastest = 0;
    for (const Point *point = curves->points; point < curves->points + curves->count; point++) {
        if (point->qps > fastest)
            text_add(data, "%.9g %.9g\n", point->recall, point->qps);
        fastest = fmax(fastest, point->qps);
    }
    text_add(data, "END\n");
}

static void add_swept_values(Text *data, const Curves *curves) {
    double *values = must_allocate(curves->count, sizeof *values);
    for (size_t i = 0; i < curves->count; i++)
        values[i] = curves->points[i].swept;
    sort_doubles(values, curves->count);
    text_add(data, "array Values[%zu] = [", curves->count);
    for (size_t i = 0; i < curves->count; i++)
        text_add(data, "%.9g%s", values[i], i + 1 < curves->count ? ", " : "]\n");
    free(values);
}

// Draws recall against the parameter `swept`, or if that is NULL, against speed.
static Status plot_curves(const ReportTable *table, const char *mode, const char *swept,
                          Names *styles, Plotter *plotter, Error *error) {
    Curves curves = collect_curves(table, mode, swept);
    Status status = STATUS_OK;
    if (curves.points) {
        Text data = {0};
        text_add(&data, "K = %zu\nSwept = ", json_size(table->rows[0], "k"));
        plot_add_string(&data, swept ? swept : "");
        add_curves(&data, &curves, styles);
        if (swept)
            add_swept_values(&data, &curves);
        else
            add_front(&data, &curves);
        char *name = formatted("%s-%s", mode, swept ? swept : "pareto");
        const size_t height = max_size(PLOT_HEIGHT, MARGINS + LEGEND_ROW * curves.series.count);
        status = plotter_draw(plotter, table,
                              &(Plot){name, swept ? "sweep.gp" : "pareto.gp", data.bytes,
                                      width_for(&curves.series), height},
                              error);
        free(name);
        free(data.bytes);
    }
    curves_destroy(&curves);
    return status;
}

static Status plot_costs(const ReportTable *table, Plotter *plotter, Error *error) {
    Names builds = {0};
    Text data = {0};
    text_add(&data, "# build ms, size MB, on OpenCL\n$builds << END\n");
    for (size_t i = 0; i < table->count; i++) {
        const cJSON *row = table->rows[i];
        const double build_ms = metric(row, "build_ms"), size_mb = metric(row, "size_mb");
        if (row_is_ok(row) && isfinite(build_ms + size_mb) &&
            names_add(&builds, text_or_method(row, "build")))
            text_add(&data, "%.9g %.9g %d\n", build_ms, size_mb, on_opencl(row));
    }
    text_add(&data, "END\nWidth = %zu\narray Name[%zu]\n", width_for(&builds), builds.count);
    for (size_t i = 0; i < builds.count; i++) {
        text_add(&data, "Name[%zu] = ", i + 1);
        plot_add_string(&data, builds.names[i]);
    }
    const Plot plot = {"build", "build.gp", data.bytes, width_for(&builds),
                       MARGINS + BAR_ROW * builds.count};
    const Status status = builds.count ? plotter_draw(plotter, table, &plot, error) : STATUS_OK;
    free(data.bytes);
    names_destroy(&builds);
    return status;
}

Status ann_plot(const ReportTable *table, Plotter *plotter, Error *error) {
    Names modes = {0}, swept = {0}, styles = {0};
    for (size_t i = 0; i < table->count; i++) {
        names_add(&modes, json_text(table->rows[i], "mode"));
        if (*json_text(table->rows[i], "swept"))
            names_add(&swept, json_text(table->rows[i], "swept"));
    }
    Status status;
    for (size_t m = 0; m < modes.count; m++) {
        TRY_OR_DONE(plot_curves(table, modes.names[m], NULL, &styles, plotter, error));
        for (size_t s = 0; s < swept.count; s++)
            TRY_OR_DONE(
                plot_curves(table, modes.names[m], swept.names[s], &styles, plotter, error));
    }
    TRY_OR_DONE(plot_costs(table, plotter, error));
done:
    names_destroy(&modes);
    names_destroy(&swept);
    names_destroy(&styles);
    return status;
}
