// The benchmark of a dynamic graph, which dynamic.c describes.
#pragma once

#include "analytics/algorithm.h"

typedef struct {
    size_t seed, batch_size, batches;
} DynamicParams;

// There are two batches if the user gave insertions or deletions, and otherwise as many seeded
// batches as the parameters say.
size_t batches_count(const GraphJob *job);

static inline bool batch_inserts(size_t number) {
    return number % 2 == 0;
}

// A seeded batch is written to `buffer`, which has space for two vertices per update.
VertexPairs batch_at(const GraphJob *job, size_t number, uint32_t *buffer);

MUST_CHECK Status dynamic_verify(const GraphJob *job, Error *error);
