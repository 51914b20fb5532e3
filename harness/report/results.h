// Saved rows: all that anything after the runner may read.
#pragma once

#include "harness/support/json.h"

#define RESULTS_FILE "results.jsonl"

enum { ROW_FORMAT = 1 };

// Starts as {0}.
typedef struct {
    cJSON **rows;
    size_t count;
} Results;

// Adds the rows of a run's folder or of its results file. A torn last line is dropped with a
// warning.
MUST_CHECK Status results_read(const char *path, Results *results, Error *error);
void results_destroy(Results *results);

bool row_is_ok(const cJSON *row);

// Whether this metric was scaled up from a sample.
bool row_is_estimate(const cJSON *row, const char *metric);

// How many rows failed or were wrong.
size_t results_count_bad(const Results *results);
