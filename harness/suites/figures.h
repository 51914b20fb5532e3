// What a suite's `score` adds to a result.
#pragma once

#include "harness/model/suite.h"

typedef struct {
    const char *name;
    double value; // NaN if it is not known
} Figure;

void result_add_metrics(cJSON *result, const Figure *figures, size_t count);

// Adds every sample, multiplied by `scale`.
void result_add_samples(cJSON *result, const char *metric, const Timing *timing, double scale);
