#include "harness/suites/figures.h"

#include "harness/model/noise.h"

static cJSON *part_of(cJSON *result, const char *name) {
    cJSON *part = json_get(result, name);
    return part ? part : cJSON_AddObjectToObject(result, name);
}

void result_add_metrics(cJSON *result, const Figure *figures, size_t count) {
    cJSON *metrics = part_of(result, "metrics");
    for (size_t i = 0; i < count; i++)
        cJSON_AddNumberToObject(metrics, figures[i].name, figures[i].value);
}

void result_add_samples(cJSON *result, const char *metric, const Timing *timing, double scale) {
    cJSON *list = cJSON_AddArrayToObject(part_of(result, "samples"), metric);
    for (size_t i = 0; i < timing->count; i++)
        cJSON_AddItemToArray(list, cJSON_CreateNumber(timing->samples[i] * scale));
    if (timing->contended)
        row_mark_noisy(result, metric);
}
