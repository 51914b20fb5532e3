// The file in memory that a suite's `load` writes and its workers map: a header, and then arrays.
#pragma once

#include "base/error.h"
#include "base/sizes.h"

typedef struct {
    int descriptor;
    size_t end; // starts as the header's size
} Handover;

MUST_CHECK Status handover_place(const Handover *handover, size_t offset, const void *bytes,
                                 size_t size, Error *error);

// Starts on a cache line.
MUST_CHECK Status handover_append(Handover *handover, const void *bytes, size_t size,
                                  size_t *offset, Error *error);

// As handover_append, but the pages go back to the system as they are written, so that the data is
// never held twice. `memory` is then good only to be freed.
MUST_CHECK Status handover_move(Handover *handover, void *memory, size_t size, size_t *offset,
                                Error *error);

static inline void *handover_at(const void *header, size_t offset) {
    return (char *)header + offset;
}

// The most memory that a run takes, for this much data and a step that needs `work` beside it.
size_t handover_memory(size_t data, size_t work);
