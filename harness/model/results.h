// Saved rows: all that anything after the runner may read.
#pragma once

#include "harness/support/json.h"
#include "harness/support/text.h"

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

// Adds the row as a line of a results file.
void row_add_line(Text *lines, const cJSON *row);

bool row_is_ok(const cJSON *row);
bool row_is_skipped(const cJSON *row);
bool row_is_on_opencl(const cJSON *row);

// What tells its dataset from others of the same fingerprint, or "".
static inline const char *row_dataset_variant(const cJSON *row) {
    return json_text(json_get(row, "dataset"), "variant");
}

static inline double row_metric(const cJSON *row, const char *name) {
    return json_number(json_get(row, "metrics"), name);
}

static inline const char *row_fingerprint(const cJSON *row) {
    return json_text(json_get(row, "dataset"), "fingerprint");
}

// An array, or NULL.
const cJSON *row_samples(const cJSON *row, const char *metric);

// The label in this field, or the method's if there is none.
static inline const char *row_name(const cJSON *row, const char *field) {
    return json_text(row, *json_text(row, field) ? field : "method");
}

// Whether this metric was scaled up from a sample.
bool row_is_estimate(const cJSON *row, const char *metric);

// How many rows failed or were wrong.
size_t results_count_bad(const Results *results);
