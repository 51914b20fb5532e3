// Breadth-first search: each vertex's level, which is its number of hops from the source, or -1 if
// it cannot be reached. bfs.c describes the algorithm.
#pragma once

#include "analytics/algorithm.h"

typedef enum { BFS_DIRECTION_OPTIMISING, BFS_TOP_DOWN, BFS_BOTTOM_UP } BfsVariant;

typedef struct {
    BfsVariant variant;
    size_t source;
} BfsParams;

// The steps that each device implements. The frontier starts as the source alone, and each step
// replaces it with the next level.
typedef struct {
    // Counts the frontier's arcs, and prepares to divide them evenly in a top-down step.
    Status (*count_arcs)(void *state, size_t frontier, uint64_t *arcs, Error *error);
    // Both steps give `level` to the vertices that they find, and set `*frontier` to their number.
    Status (*top_down)(void *state, int32_t level, size_t *frontier, Error *error);
    // The device adds the arcs that this step examines to the answer's work, by the end of the
    // search at the latest.
    Status (*bottom_up)(void *state, int32_t level, size_t *frontier, Error *error);
} BfsSteps;

// A top-down step is followed by another as long as the frontier has no more arcs than this.
size_t bfs_few(const Csr *graph);

MUST_CHECK Status bfs_run_levels(const GraphJob *job, const BfsSteps *steps, void *state,
                                 Error *error);

MUST_CHECK Status bfs_on_cpu(const GraphJob *job, Error *error);
MUST_CHECK Status bfs_on_opencl(const GraphJob *job, Error *error);
MUST_CHECK Status bfs_verify(const GraphJob *job, Error *error);
