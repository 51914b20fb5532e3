// Brute force in long double. It shares no code with the product, the reference included.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef enum { ORACLE_EUCLIDEAN, ORACLE_COSINE, ORACLE_IP } OracleMetric;

// By its name in a config. Aborts for one that the oracle has yet to learn.
OracleMetric oracle_metric(const char *name);

typedef struct {
    const float *points;
    size_t n, dim;
    OracleMetric metric;
} Oracle;

// Plain Euclidean distance, 1 - cos, or -dot.
long double oracle_distance(const Oracle *oracle, const float *query, size_t id);

// Says what is wrong with one query's answer, or returns NULL. Always: valid distinct ids, each
// with its own distance, in order, and any empty places last. If `exact`: the nearest of all
// points, or of those that `allowed` marks unless it is NULL, with exact ties going to the lower
// id.
const char *oracle_judge(const Oracle *oracle, const float *query, const int32_t *ids,
                         const float *distances, size_t k, bool exact, const bool *allowed);
