#include "harness/tune/splits.h"

#include "harness/model/row.h"
#include "harness/report/noise.h"
#include "harness/run/measure.h"

#include <math.h>

// The small split is an eighth of the search's queries, and those are at least a fifth of all.
enum { TINY_QUERIES = 32, LEAST_SMALL_QUERIES = 256, SMALL_SHARE = 8, LEAST_SEARCH_SHARE = 5 };

// As saved rows spell each QuerySplit, in their member "look".
static const char *const names[] = {"probe", "glance", "trial", "confirm", "whole", NULL};

// In whole batches where the queries allow, since a short last call is slower a query.
static QueryRange range_in_batches(const QuerySplits *splits, size_t first, size_t count) {
    return (QueryRange){first, count,
                        min_size(splits->count, round_up(count, max_size(splits->batch, 1)))};
}

QuerySplits splits_create(size_t queries, size_t batch, double wanted_confirming) {
    const size_t most = queries - divide_up(queries, LEAST_SEARCH_SHARE);
    const size_t confirming = max_size((size_t)fmin(wanted_confirming, (double)most), queries / 2);
    const size_t searching = queries - confirming;
    const size_t few = min_size(searching, max_size(LEAST_SMALL_QUERIES, searching / SMALL_SHARE));
    QuerySplits splits = {.count = queries, .batch = batch};
    QueryRange *ranges = splits.ranges;
    ranges[SPLIT_TINY] = range_in_batches(&splits, 0, min_size(few, max_size(TINY_QUERIES, batch)));
    ranges[SPLIT_SMALL] = range_in_batches(&splits, 0, few);
    ranges[SPLIT_SEARCH] = range_in_batches(&splits, 0, searching);
    ranges[SPLIT_CONFIRM] = range_in_batches(&splits, searching, confirming);
    ranges[SPLIT_FULL_BASE] = (QueryRange){0, confirming, confirming};
    if (batch == 0)
        ranges[SPLIT_SEARCH].padded = ranges[SPLIT_CONFIRM].padded = queries;
    const bool tiny_helps =
        batch > 0 && 2 * ranges[SPLIT_TINY].padded <= ranges[SPLIT_SMALL].padded;
    splits.first = tiny_helps ? SPLIT_TINY : SPLIT_SMALL;
    return splits;
}

// In one call, a few queries may each be slower than many, but together they are never slower.
double splits_least_ms(const QuerySplits *splits, QuerySplit split, double ms_per_query) {
    return splits->batch > 0
               ? ms_per_query
               : ms_per_query * (double)splits->ranges[split].padded / (double)splits->count;
}

static void set_times(const QuerySplits *splits, const double *samples, size_t count, cJSON *row) {
    const double query_ms = samples_median(samples, count);
    cJSON *metrics = json_get(row, "metrics");
    json_set(json_get(row, "samples"), "query_ms", cJSON_CreateDoubleArray(samples, (int)count));
    json_set(metrics, "query_ms", cJSON_CreateNumber(query_ms));
    json_set(metrics, "total_ms", cJSON_CreateNumber(json_number(metrics, "build_ms") + query_ms));
    json_set(metrics, "qps", cJSON_CreateNumber((double)splits->count / query_ms * 1e3));
    row_note_noise(row);
}

void measurement_label(const QuerySplits *splits, QuerySplit split, cJSON *row) {
    const size_t timed = splits->ranges[split].padded;
    cJSON_AddStringToObject(json_get(row, "tune"), "look", names[split]);
    row_clear_verdict(row);
    if (!row_is_ok(row) || split == SPLIT_FULL_BASE)
        return;
    json_add_size(json_get(row, "tune"), "timed_queries", timed);
    const double query_ms = row_metric(row, "query_ms") * (double)splits->count / (double)timed;
    set_times(splits, &query_ms, 1, row);
    const bool rough = timed < splits->ranges[SPLIT_SEARCH].padded && split < SPLIT_SEARCH;
    if (timed < splits->count)
        json_set(row, "estimated",
                 cJSON_CreateStringArray((const char *const[]){"query_ms", "total_ms", "qps"},
                                         2 + rough));
}

QuerySplit row_split(const cJSON *row) {
    return (QuerySplit)name_index(names, json_text(json_get(row, "tune"), "look"));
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
    for (const cJSON *sample = json_first(row_samples(row, "query_ms")); sample;
         sample = sample->next)
        APPEND(*samples, *count, sample->valuedouble);
}

void row_add_measurement(const QuerySplits *splits, const cJSON *measurement, cJSON **row) {
    const bool both_ok = row_is_ok(*row) && row_is_ok(measurement);
    double *samples = NULL;
    size_t count = 0;
    if (both_ok && (splits->batch > 0 || timed_queries(*row) == timed_queries(measurement))) {
        append_samples(*row, &samples, &count);
        append_samples(measurement, &samples, &count);
    }
    if (!both_ok || row_split(measurement) > row_split(*row)) {
        cJSON_Delete(*row);
        *row = cJSON_Duplicate(measurement, true);
        cJSON_DeleteItemFromObjectCaseSensitive(*row, "hits");
    }
    if (count > 0)
        set_times(splits, samples, count, *row);
    free(samples);
}

void row_clear_verdict(cJSON *row) {
    cJSON *tune = json_get(row, "tune");
    json_set(tune, "winner", cJSON_CreateFalse());
    json_set(tune, "standing", cJSON_CreateString("unfinished"));
    cJSON_DeleteItemFromObjectCaseSensitive(tune, "reason");
    cJSON_DeleteItemFromObjectCaseSensitive(tune, "verdict");
}
