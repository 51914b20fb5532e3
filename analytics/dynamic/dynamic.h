// A dynamic graph, as the suite measures it: batches that insert and delete in turn.
#pragma once

#include "analytics/algorithm.h"

typedef struct {
    size_t seed, batch_size, batches;
} DynamicParams;

// The device_graph's own two batches, if it has either; or else seeded ones.
size_t batches_count(const Job *job);

static inline bool batch_inserts(size_t number) {
    return number % 2 == 0;
}

// `room` has two ends for each update of a seeded batch.
Pairs batch_at(const Job *job, size_t number, uint32_t *room);

MUST_CHECK Status dynamic_verify(const Job *job, Error *error);
