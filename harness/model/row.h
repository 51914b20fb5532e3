// A row is the saved result of one cell, as a JSON object. Reports and comparisons read rows alone.
#pragma once

#include "base/sizes.h"
#include "harness/support/json.h"

#define RESULTS_FILE "results.jsonl"

enum { ROW_FORMAT = 1 };
// The type of method whose work another program does, in any suite: see harness/external/.
#define EXTERNAL_TYPE "external"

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

static inline bool row_is_ok(const cJSON *row) {
    return json_text_is(row, "status", "ok");
}

static inline bool row_is_skipped(const cJSON *row) {
    return json_text_is(row, "status", "skipped");
}

static inline bool row_is_on_opencl(const cJSON *row) {
    return !json_text_is(row, "device", "cpu");
}

// How many OpenCL devices share the work. An environment without a list of them has one.
static inline size_t environment_device_count(const cJSON *environment) {
    return max_size((size_t)cJSON_GetArraySize(json_get(environment, "opencl_members")), 1);
}

static inline bool row_is_external(const cJSON *row) {
    return json_text_is(row, "type", EXTERNAL_TYPE);
}

// Whether this parameter varies along the row's curve in plots.
static inline bool row_sweeps(const cJSON *row, const char *param) {
    return json_text_is(row, "swept", param);
}

static inline bool row_is_of_tuning(const cJSON *row) {
    return json_get(row, "tune") != NULL;
}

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
static inline bool row_is_estimate(const cJSON *row, const char *metric) {
    return json_lists(row, "estimated", metric);
}

// How many rows failed or were wrong.
size_t results_count_bad(const Results *results);
