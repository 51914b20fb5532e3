#include "harness/suites/speed_up.h"

#include <math.h>
#include <string.h>

static bool asks_the_same(const cJSON *on_cpu, const cJSON *row) {
    static const char *const fields[] = {"type", "mode", "added", "related", NULL};
    if (strcmp(row_dataset_variant(on_cpu), row_dataset_variant(row)) != 0)
        return false;
    for (const char *const *field = fields; *field; field++) {
        const cJSON *ours = json_get(on_cpu, *field), *theirs = json_get(row, *field);
        if ((ours || theirs) && !cJSON_Compare(ours, theirs, true))
            return false;
    }
    const cJSON *param;
    cJSON_ArrayForEach(param, json_get(on_cpu, "params")) {
        if (!param->string ||
            !cJSON_Compare(param, json_get(json_get(row, "params"), param->string), true))
            return false;
    }
    return true;
}

double opencl_speed_up(const ReportTable *table, const cJSON *row, const char *metric) {
    if (!row_is_ok(row) || !row_is_on_opencl(row))
        return NAN;
    for (size_t i = 0; i < table->count; i++) {
        const cJSON *other = table->rows[i];
        if (row_is_ok(other) && !row_is_on_opencl(other) && asks_the_same(other, row))
            return row_metric(other, metric) / row_metric(row, metric);
    }
    return NAN;
}
