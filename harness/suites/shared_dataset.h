// The file in memory that a suite's `load` writes and its workers map: a header, and then arrays.
#pragma once

#include "base/error.h"
#include "base/sizes.h"

typedef struct {
    int descriptor;
    size_t end; // starts as the header's size
} SharedDataset;

MUST_CHECK Status shared_dataset_place(const SharedDataset *shared, size_t offset,
                                       const void *bytes, size_t size, Error *error);

// Starts on a cache line.
MUST_CHECK Status shared_dataset_append(SharedDataset *shared, const void *bytes, size_t size,
                                        size_t *offset, Error *error);

// As shared_dataset_append, but the pages go back to the system as they are written, so that the
// data is never held twice. `memory` is then good only to be freed. If it is NULL, nothing changes.
MUST_CHECK Status shared_dataset_move(SharedDataset *shared, void *memory, size_t size,
                                      size_t *offset, Error *error);

// NULL for the offset 0, which stands for an array that the dataset lacks.
static inline void *shared_dataset_at(const void *header, size_t offset) {
    return offset ? (char *)header + offset : NULL;
}

// The most memory that a run takes, for this much data and a step that needs `work` beside it.
size_t shared_dataset_memory(size_t data, size_t work);
