// The frontier of a search on OpenCL, which kernels/opencl/frontier.cl keeps as pieces of rows.
//
// Waiting for the device takes longer than a round with a small frontier does. So the host launches
// a batch of rounds, each of which logs the size of the next, and then reads that log.
#pragma once

#include "analytics/algorithm.h"

enum { MOST_BATCH_ROUNDS = 64 };

typedef struct {
    uint32_t found;    // the vertices that the round before has listed as candidates
    uint32_t vertices; // those that have joined the frontier
    uint32_t pieces, unused;
    uint64_t arcs;
} FrontierSize;

typedef struct {
    const DeviceGraph *graph;
    ClBuffer pieces, log;
    // Of the current batch:
    size_t rounds;
    uint64_t most_arcs;            // a round after the first runs only if it has no more
    size_t arc_items, found_items; // the work-items for a round's arcs, and for its candidates
    FrontierSize sizes[MOST_BATCH_ROUNDS + 1]; // at the start of each round, and after the last
} Frontier;

// The size of a buffer for the pieces of all rows.
size_t frontier_bytes(const DeviceGraph *graph);

MUST_CHECK Status frontier_create(const DeviceGraph *graph, Workspace *workspace,
                                  Frontier *frontier, Error *error);

// Starts a batch from a frontier of this size. Its rounds are a quarter of `history`, the number
// that a search has had, so that few are wasted when the search ends.
MUST_CHECK Status frontier_start_batch(Frontier *frontier, FrontierSize size, size_t history,
                                       uint64_t most_arcs, Error *error);

MUST_CHECK Status frontier_read_sizes(Frontier *frontier, Error *error);

// Whether this round of the batch has run, given that all before it have.
bool frontier_has_run(const Frontier *frontier, size_t round);
