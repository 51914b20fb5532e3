// A graph whose edges change in batches. Each vertex's neighbours are a sorted row, in a block of
// one large array on the device. The vertices are fixed, and there are no weights.
#pragma once

#include "analytics/dynamic/pool.h"
#include "analytics/dynamic/slots.h"

typedef struct {
    uint64_t start;
    uint32_t degree, order;
} DynamicRow;

typedef struct {
    const DeviceGraph *initial;
    const SlotSteps *steps;
    Slots slots;
    BlockPool pool;
    DynamicRow *rows;
    size_t most_slots; // the most slots that were allocated at once

    char *scratch; // working memory for a batch
    size_t scratch_bytes;
} DynamicGraph;

// Makes a dynamic copy of `initial`. Call dynamic_close() even after a failure. Once any of these
// functions has failed, the graph can only be closed.
MUST_CHECK Status dynamic_open(const DeviceGraph *initial, DynamicGraph *graph, Error *error);
void dynamic_close(DynamicGraph *graph);

// Inserts or deletes a batch of edges. Ignores self-loops, repeats, insertions of edges that are
// present and deletions of edges that are absent.
MUST_CHECK Status dynamic_update(DynamicGraph *graph, const VertexPairs *batch, bool inserting,
                                 Error *error);

// Moves the rows to a new array with no gaps between blocks, and at least `spare` unused slots at
// its end.
MUST_CHECK Status dynamic_repack(DynamicGraph *graph, size_t spare, Error *error);

// Copies the current graph into a new Csr. Call csr_destroy() even after a failure.
MUST_CHECK Status dynamic_snapshot(const DynamicGraph *graph, Csr *csr, Error *error);
