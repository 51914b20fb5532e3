// Brute force in long double. It shares no code with the product, the reference included.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct {
    const float *points;
    size_t n, dim;
    bool cosine;
} Oracle;

// Plain Euclidean distance, or 1 - cos.
long double oracle_distance(const Oracle *oracle, const float *query, size_t id);

// Says what is wrong with one query's answer, or returns NULL. Always: valid distinct ids, each
// with its own distance, in order, and any empty places last. If `exact`: the nearest of all
// points, or of those that `allowed` marks unless it is NULL, with exact ties going to the lower
// id.
const char *oracle_judge(const Oracle *oracle, const float *query, const int32_t *ids,
                         const float *distances, size_t k, bool exact, const bool *allowed);
