// A graph that changes in batches. Each row is ascending, in a block of its own from one pool. It
// has a fixed set of vertices, and no weights.
#pragma once

#include "analytics/dynamic/pool.h"
#include "analytics/dynamic/slots.h"

typedef struct {
    uint64_t start;
    uint32_t degree, order;
} DynamicRow;

typedef struct {
    const DeviceGraph *device_graph;
    const SlotSteps *steps;
    Slots slots;
    Pool pool;
    DynamicRow *rows;
    size_t most_slots; // that it has held at once

    char *scratch; // for a batch
    size_t scratch_bytes;
} DynamicGraph;

// A copy of the device_graph's graph. It goes to dynamic_close() even on failure, and after one it
// is good for nothing else.
MUST_CHECK Status dynamic_open(const DeviceGraph *device_graph, DynamicGraph *graph, Error *error);
void dynamic_close(DynamicGraph *graph);

// Ignores self-loops, repeats, and edges that are already as the batch would have them.
MUST_CHECK Status dynamic_update(DynamicGraph *graph, const Pairs *batch, bool inserting,
                                 Error *error);

// Moves the rows to a new pool with no free blocks, and at least `spare` slots to cut more from.
MUST_CHECK Status dynamic_repack(DynamicGraph *graph, size_t spare, Error *error);

// A new graph, which goes to csr_destroy() even on failure.
MUST_CHECK Status dynamic_snapshot(const DynamicGraph *graph, Csr *csr, Error *error);
