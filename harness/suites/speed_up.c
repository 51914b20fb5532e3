#include "harness/suites/speed_up.h"

#include <math.h>

static bool asks_the_same(const cJSON *on_cpu, const cJSON *row) {
    static const char *const fields[] = {"type", "mode", "added", "related", NULL};
    const cJSON *params = json_get(on_cpu, "params");
    for (const cJSON *param = json_first_member(params); param; param = param->next)
        if (!json_agree(params, json_get(row, "params"), param->string))
            return false;
    return json_agree_in(on_cpu, row, fields) &&
           json_agree(json_get(on_cpu, "dataset"), json_get(row, "dataset"), "variant");
}

double opencl_speed_up(const ReportTable *table, const cJSON *row) {
    const char *metric = table->suite->columns[0].metric;
    if (!row_is_ok(row) || !row_is_on_opencl(row))
        return NAN;
    for (size_t i = 0; i < table->count; i++) {
        const cJSON *other = table->rows[i];
        if (row_is_ok(other) && !row_is_on_opencl(other) && asks_the_same(other, row))
            return row_metric(other, metric) / row_metric(row, metric);
    }
    return NAN;
}
