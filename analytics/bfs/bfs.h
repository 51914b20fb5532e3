// Breadth-first search: each vertex's level, which is its hops from the source, or -1.
#pragma once

#include "analytics/algorithm.h"

typedef enum { BFS_DIRECTION_OPTIMISING, BFS_TOP_DOWN, BFS_BOTTOM_UP } BfsVariant;

typedef struct {
    BfsVariant variant;
    size_t source;
} BfsParams;

// A device's part. The frontier starts as the source, and each step replaces it.
typedef struct {
    // Counts the frontier's arcs, and shares them out for a step from the top down.
    Status (*measure)(void *state, size_t frontier, uint64_t *arcs, Error *error);
    // Both give `level` to the vertices that they find, and count those in `frontier`.
    Status (*top_down)(void *state, int32_t level, size_t *frontier, Error *error);
    // Adds the arcs that it examines to the answer's work, by the end of the search.
    Status (*bottom_up)(void *state, int32_t level, size_t *frontier, Error *error);
} BfsSteps;

MUST_CHECK Status bfs_search(const Job *job, const BfsSteps *steps, void *state, Error *error);

MUST_CHECK Status bfs_on_cpu(const Job *job, Error *error);
MUST_CHECK Status bfs_on_opencl(const Job *job, Error *error);
MUST_CHECK Status bfs_verify(const Job *job, Error *error);
