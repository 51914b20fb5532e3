#include "harness/suites/figures.h"

#include "harness/report/noise.h"

cJSON *result_part(cJSON *result, const char *name) {
    cJSON *part = json_get(result, name);
    return part ? part : cJSON_AddObjectToObject(result, name);
}

void figures_set(cJSON *object, const Figure *figures) {
    for (; figures->name; figures++)
        json_set(object, figures->name, cJSON_CreateNumber(figures->value));
}

void result_add_timing(cJSON *result, const char *metric, const Timing *timing, double scale) {
    ADD_METRICS(result, {metric, timing->median * scale});
    cJSON *list = cJSON_AddArrayToObject(result_part(result, "samples"), metric);
    for (size_t i = 0; i < timing->count; i++)
        cJSON_AddItemToArray(list, cJSON_CreateNumber(timing->samples[i] * scale));
    if (timing->contended)
        row_mark_noisy(result, metric);
}
