// Named numbers: the metrics of a result, or the reply of a native method.
#pragma once

#include "harness/model/suite.h"

typedef struct {
    const char *name;
    double value; // NaN if it is not known
} Figure;

// The list ends with a figure that has no name.
void figures_set(cJSON *object, const Figure *figures);
#define SET_FIGURES(object, ...) figures_set(object, (const Figure[]){__VA_ARGS__, {0}})

// A member of the result, which is added if it is missing.
cJSON *result_part(cJSON *result, const char *name);
#define ADD_METRICS(result, ...) SET_FIGURES(result_part(result, "metrics"), __VA_ARGS__)

// Adds the median as a metric, and every sample, each multiplied by `scale`.
void result_add_timing(cJSON *result, const char *metric, const Timing *timing, double scale);
