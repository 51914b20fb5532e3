// Each row on one OpenCL device starts a line, which goes on through the rows that ask the same of
// several. In strong scaling they have the same data, and d devices would ideally take 1 / d of the
// time. In weak scaling they have d times the points, and would ideally take the same time.
#include "harness/suites/scaling.h"

#include "harness/report/noise.h"
#include "harness/suites/panels.h"

#include <string.h>

typedef struct {
    const Report *report;
    const char *metric;
    bool weak;
} Scaling;

// 0 unless the row was measured on OpenCL.
static size_t devices_of(const cJSON *row) {
    return row_is_ok(row) && row_is_on_opencl(row)
               ? environment_device_count(json_get(row, "environment"))
               : 0;
}

static bool ask_the_same(const Suite *suite, const cJSON *a, const cJSON *b) {
    const ParamTable *questions = suite->question_params;
    for (size_t i = 0; i < questions->count; i++)
        if (!json_agree(a, b, param_row_name(&questions->params[i])))
            return false;
    return json_agree_in(a, b, (const char *const[]){"suite", "title", "type", "params", NULL}) &&
           strcmp(row_dataset_variant(a), row_dataset_variant(b)) == 0;
}

static bool agree_but_for_size(const cJSON *params, const cJSON *others) {
    for (const cJSON *param = json_first_member(params); param; param = param->next)
        if (name_index((const char *const[]){"n", "scale", NULL}, param->string) < 0 &&
            !json_agree(params, others, param->string))
            return false;
    return true;
}

// Whether `large` is `factor` times as much of the same kind of data as `small`.
static bool is_multiple(const cJSON *small, const cJSON *large, size_t factor) {
    static const char *const fields[] = {"generator", "dim",      "metric", "queries",
                                         "k",         "directed", NULL};
    return json_size(large, "n") == factor * json_size(small, "n") &&
           json_agree_in(small, large, fields) &&
           agree_but_for_size(json_get(small, "params"), json_get(large, "params"));
}

static void add_dot(const Scaling *scaling, const cJSON *single, const cJSON *row, Panels *panels) {
    const double devices = (double)devices_of(row);
    const double gain = row_metric(single, scaling->metric) / row_metric(row, scaling->metric);
    const size_t dot = panels->count;
    panels_add(panels, row_name(single, "method"), row, devices,
               (const double[]){gain, scaling->weak ? 1 : devices});
    if (panels->count > dot)
        panels->dots[dot].noisy[0] =
            figure_is_noisy(single, scaling->metric) || figure_is_noisy(row, scaling->metric);
}

static void add_line(const Scaling *scaling, const ReportTable *home, const cJSON *single,
                     Panels *panels) {
    const size_t dots_before = panels->count;
    const Report *report = scaling->report;
    for (const ReportTable *table = report->tables; table < report->tables + report->count;
         table++) {
        if (scaling->weak ? table->run != home->run : table != home)
            continue;
        for (size_t i = 0; i < table->count; i++) {
            const cJSON *row = table->rows[i];
            const size_t devices = devices_of(row);
            if (devices > 1 && ask_the_same(home->suite, single, row) &&
                (!scaling->weak ||
                 is_multiple(json_get(single, "dataset"), json_get(row, "dataset"), devices)))
                add_dot(scaling, single, row, panels);
        }
    }
    if (panels->count > dots_before)
        add_dot(scaling, single, single, panels);
}

static Status plot_table(const Scaling *scaling, const ReportTable *table, Plotter *plotter,
                         Error *error) {
    Panels panels = {.name = scaling->weak ? "weak-scaling" : "strong-scaling",
                     .x = {scaling->weak ? "Devices, each with this much data"
                                         : "Devices, which share the data"},
                     .y = {{scaling->weak ? "Efficiency: one device's time over theirs"
                                          : "Speed-up over one device"}},
                     .joined = true,
                     .whole_x = true,
                     .floor = "Ideal"};
    for (size_t i = 0; i < table->count; i++)
        if (devices_of(table->rows[i]) == 1)
            add_line(scaling, table, table->rows[i], &panels);
    return panels_finish(&panels, table, plotter, error);
}

Status scaling_plot(const Report *report, const Suite *suite, const char *metric, Plotter *plotter,
                    Error *error) {
    for (const ReportTable *table = report->tables; table < report->tables + report->count;
         table++) {
        if (table->suite != suite)
            continue;
        TRY(plot_table(&(Scaling){report, metric, .weak = false}, table, plotter, error));
        TRY(plot_table(&(Scaling){report, metric, .weak = true}, table, plotter, error));
    }
    return STATUS_OK;
}
