#include "harness/tune/look.h"

#include "harness/model/row.h"
#include "harness/report/noise.h"
#include "harness/run/measure.h"

#include <math.h>

enum { PROBE_QUERIES = 32, LEAST_GLANCE = 256, GLANCES_A_TRIAL = 8, LEAST_SEARCH_SHARE = 5 };

static const char *const names[] = {"probe", "glance", "trial", "confirm", "whole", NULL};

// In whole batches where the queries allow, since a short last call is slower a query.
static QueryRange part_in_batches(const Looks *looks, size_t first, size_t count) {
    return (QueryRange){first, count,
                        min_size(looks->count, round_up(count, max_size(looks->batch, 1)))};
}

Looks looks_split(size_t queries, size_t batch, double wanted_confirming) {
    const size_t most = queries - divide_up(queries, LEAST_SEARCH_SHARE);
    const size_t confirming = max_size((size_t)fmin(wanted_confirming, (double)most), queries / 2);
    const size_t searching = queries - confirming;
    const size_t few = min_size(searching, max_size(LEAST_GLANCE, searching / GLANCES_A_TRIAL));
    Looks looks = {.count = queries, .batch = batch};
    QueryRange *parts = looks.parts;
    parts[LOOK_PROBE] = part_in_batches(&looks, 0, min_size(few, max_size(PROBE_QUERIES, batch)));
    parts[LOOK_GLANCE] = part_in_batches(&looks, 0, few);
    parts[LOOK_TRIAL] = part_in_batches(&looks, 0, searching);
    parts[LOOK_CONFIRM] = part_in_batches(&looks, searching, confirming);
    parts[LOOK_WHOLE] = (QueryRange){0, confirming, confirming};
    if (batch == 0)
        parts[LOOK_TRIAL].padded = parts[LOOK_CONFIRM].padded = queries;
    const bool probes = batch > 0 && 2 * parts[LOOK_PROBE].padded <= parts[LOOK_GLANCE].padded;
    looks.first = probes ? LOOK_PROBE : LOOK_GLANCE;
    return looks;
}

// In one call, few queries may be slower each than many, but are never slower all together.
double looks_least_ms(const Looks *looks, Look look, double ms_a_query) {
    return looks->batch > 0 ? ms_a_query
                            : ms_a_query * (double)looks->parts[look].padded / (double)looks->count;
}

static void set_times(const Looks *looks, const double *samples, size_t count, cJSON *row) {
    const double query_ms = samples_median(samples, count);
    cJSON *metrics = json_get(row, "metrics");
    json_set(json_get(row, "samples"), "query_ms", cJSON_CreateDoubleArray(samples, (int)count));
    json_set(metrics, "query_ms", cJSON_CreateNumber(query_ms));
    json_set(metrics, "total_ms", cJSON_CreateNumber(json_number(metrics, "build_ms") + query_ms));
    json_set(metrics, "qps", cJSON_CreateNumber((double)looks->count / query_ms * 1e3));
    row_note_noise(row);
}

void look_label(const Looks *looks, Look look, cJSON *row) {
    const size_t timed = looks->parts[look].padded;
    cJSON_AddStringToObject(json_get(row, "tune"), "look", names[look]);
    row_clear_verdict(row);
    if (!row_is_ok(row) || look == LOOK_WHOLE)
        return;
    json_add_size(json_get(row, "tune"), "timed_queries", timed);
    const double query_ms = row_metric(row, "query_ms") * (double)looks->count / (double)timed;
    set_times(looks, &query_ms, 1, row);
    const bool rough = timed < looks->parts[LOOK_TRIAL].padded && look < LOOK_TRIAL;
    if (timed < looks->count)
        json_set(row, "estimated",
                 cJSON_CreateStringArray((const char *const[]){"query_ms", "total_ms", "qps"},
                                         2 + rough));
}

Look row_look(const cJSON *row) {
    return (Look)name_index(names, json_text(json_get(row, "tune"), "look"));
}

void measurement_hits(const cJSON *measurement, double queries, double *hits) {
    const double scale = queries / row_metric(measurement, "scored_queries");
    const cJSON *counts = json_get(measurement, "hits"), *count = counts ? counts->child : NULL;
    for (size_t found = 0; found <= MAX_K; found++, count = count ? count->next : NULL)
        hits[found] = count ? count->valuedouble * scale : 0;
}

static size_t timed_queries(const cJSON *row) {
    return json_size(json_get(row, "tune"), "timed_queries");
}

static void append_samples(const cJSON *row, double **samples, size_t *count) {
    const cJSON *sample = NULL;
    cJSON_ArrayForEach(sample, row_samples(row, "query_ms")) {
        APPEND(*samples, *count, sample->valuedouble);
    }
}

void row_add_measurement(const Looks *looks, const cJSON *measurement, cJSON **row) {
    const bool both_ok = row_is_ok(*row) && row_is_ok(measurement);
    double *samples = NULL;
    size_t count = 0;
    if (both_ok && (looks->batch > 0 || timed_queries(*row) == timed_queries(measurement))) {
        append_samples(*row, &samples, &count);
        append_samples(measurement, &samples, &count);
    }
    if (!both_ok || row_look(measurement) > row_look(*row)) {
        cJSON_Delete(*row);
        *row = cJSON_Duplicate(measurement, true);
        cJSON_DeleteItemFromObjectCaseSensitive(*row, "hits");
    }
    if (count > 0)
        set_times(looks, samples, count, *row);
    free(samples);
}

void row_clear_verdict(cJSON *row) {
    cJSON *tune = json_get(row, "tune");
    json_set(tune, "winner", cJSON_CreateFalse());
    json_set(tune, "standing", cJSON_CreateString("unfinished"));
    cJSON_DeleteItemFromObjectCaseSensitive(tune, "reason");
    cJSON_DeleteItemFromObjectCaseSensitive(tune, "verdict");
}
