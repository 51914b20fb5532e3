#include "harness/suites/ann/curves.h"

#include "base/sort.h"
#include "harness/report/noise.h"
#include "harness/report/plotter.h"

#include <math.h>

static int along_curves(const void *a, const void *b) {
    const CurvePoint *first = a, *second = b;
    if (first->series != second->series)
        return first->series < second->series ? -1 : 1;
    return compare_doubles(first->swept, second->swept);
}

static double swept_value(const cJSON *row) {
    return cJSON_GetNumberValue(json_get_path(
        row_sweeps(row, "batch") ? row : json_get(row, "params"), json_text(row, "swept")));
}

static bool is_measured(const cJSON *row, const char *mode) {
    const double recall = row_metric(row, "recall"), qps = row_metric(row, "qps");
    return json_text_is(row, "mode", mode) && row_is_ok(row) && recall >= 0 && recall <= 1 &&
           qps > 0 && isfinite(qps);
}

static void add_point(Curves *curves, const cJSON *row, bool estimated) {
    char *name = formatted("%s%s", row_name(row, "series"), estimated ? ", estimated" : "");
    const CurvePoint point = {row, names_take(&curves->series, name), swept_value(row),
                              row_metric(row, "recall"), row_metric(row, "qps")};
    APPEND(curves->points, curves->count, point);
}

static void sort_points(Curves *curves) {
    if (curves->points)
        qsort(curves->points, curves->count, sizeof *curves->points, along_curves);
}

Curves curves_collect(const ReportTable *table, const char *mode, const char *swept) {
    Curves curves = {0};
    for (size_t i = 0; i < table->count; i++) {
        const cJSON *row = table->rows[i];
        if (is_measured(row, mode) && (swept ? row_sweeps(row, swept) && isfinite(swept_value(row))
                                             : !row_sweeps(row, "batch")))
            add_point(&curves, row, row_is_estimate(row, "qps"));
    }
    sort_points(&curves);
    return curves;
}

Curves curves_collect_builds(const ReportTable *table, const char *mode) {
    Names builds = {0};
    const cJSON **best = must_allocate(table->count, sizeof(const cJSON *));
    for (size_t i = 0; i < table->count; i++) {
        const cJSON *row = table->rows[i];
        const double size = row_metric(row, "size_mb");
        if (!is_measured(row, mode) || !(size > 0 && isfinite(size)))
            continue;
        const size_t build = names_take(&builds, formatted("%s", row_name(row, "build")));
        if (!best[build] || row_metric(row, "recall") > row_metric(best[build], "recall"))
            best[build] = row;
    }
    Curves curves = {0};
    for (size_t build = 0; build < builds.count; build++)
        add_point(&curves, best[build], false);
    sort_points(&curves);
    free(best);
    names_destroy(&builds);
    return curves;
}

void curves_destroy(Curves *curves) {
    free(curves->points);
    names_destroy(&curves->series);
}

// One method keeps its colour and symbol on both devices, and in every plot of its table.
static size_t style_number(Names *styles, const cJSON *row) {
    cJSON *params = cJSON_CreateObject();
    json_merge(params, json_get(row, "params"));
    settings_remove(params, &device_params);
    if (json_get_path(params, json_text(row, "swept")))
        json_set_path(params, json_text(row, "swept"), cJSON_CreateNull());
    char *values = json_value_text(params);
    char *identity = formatted("%s %zu %s", json_text(row, "type"),
                               row_sweeps(row, "batch") ? 0 : json_size(row, "batch"), values);
    free(values);
    cJSON_Delete(params);
    return names_take(styles, identity);
}

void curves_add_points(Text *data, const Curves *curves, const char *const metrics[2],
                       Names *styles) {
    Text declarations = {0}, noisy = {0};
    text_add(&noisy, "$noisy << END\n");
    text_add(&declarations, "array Name[%zu]\narray Style[|Name|]\narray OpenCL[|Name|]\n",
             curves->series.count);
    text_add(data, "# swept value, %s, %s\n$curves << END\n", metrics[0], metrics[1]);
    for (const CurvePoint *point = curves->points; point < curves->points + curves->count;
         point++) {
        if (point == curves->points || point[-1].series != point->series) {
            const size_t number = point->series + 1;
            text_add(data, "%s", number > 1 ? "\n\n" : "");
            text_add(&declarations, "Style[%zu] = %zu; OpenCL[%zu] = %d; ", number,
                     style_number(styles, point->row), number, row_is_on_opencl(point->row));
            plot_add_string(&declarations, phrase("Name[%zu]", number).text,
                            curves->series.names[point->series]);
        }
        const size_t line = data->length;
        text_add(data, "%.9g %.9g %.9g\n", isfinite(point->swept) ? point->swept : 0,
                 row_metric(point->row, metrics[0]), row_metric(point->row, metrics[1]));
        if (row_is_too_noisy_to_rank(point->row))
            text_add(&noisy, "%s", data->bytes + line);
    }
    text_add(data, "END\n%sEND\n%s", noisy.bytes, declarations.bytes);
    free(noisy.bytes);
    free(declarations.bytes);
}

static int best_recall_first(const void *a, const void *b) {
    const CurvePoint *first = a, *second = b;
    if (first->recall != second->recall)
        return first->recall > second->recall ? -1 : 1;
    return compare_doubles(second->qps, first->qps);
}

void curves_add_front(Text *data, Curves *curves) {
    qsort(curves->points, curves->count, sizeof *curves->points, best_recall_first);
    text_add(data, "# recall, queries per second\n$front << END\n");
    double fastest = 0;
    for (const CurvePoint *point = curves->points; point < curves->points + curves->count;
         point++) {
        if (row_is_too_noisy_to_rank(point->row))
            continue;
        if (point->qps > fastest)
            text_add(data, "%.9g %.9g\n", point->recall, point->qps);
        fastest = fmax(fastest, point->qps);
    }
    text_add(data, "END\n");
}

void curves_add_swept_values(Text *data, const Curves *curves) {
    double *values = must_allocate(curves->count, sizeof *values);
    for (size_t i = 0; i < curves->count; i++)
        values[i] = curves->points[i].swept;
    sort_doubles(values, curves->count);
    text_add(data, "array Values[%zu] = [", curves->count);
    for (size_t i = 0; i < curves->count; i++)
        text_add(data, "%.9g%s", values[i], i + 1 < curves->count ? ", " : "]\n");
    free(values);
}
