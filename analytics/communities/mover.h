// A level on the CPU. Threads move vertices at once, and see each other's moves as they are made.
// Each sums weights by community in a dense table of its own (Sahu, arXiv 2312.04876).
#pragma once

#include "analytics/communities/climb.h"
#include "base/groups.h"

typedef struct {
    double *sums;   // by community; 0 between uses
    uint32_t *seen; // the communities that have one
} SumTable;

typedef struct {
    Climb climb;
    Csr graph;  // of this level; above the first, rows are in no order
    Csr coarse; // the same, if it is ours to free
    size_t most_coarse_bytes;

    double *totals; // each community's strength
    uint8_t *flags;
    int32_t *turns;
    SumTable tables; // of all threads, `stride` apart
    size_t stride;
    Groups groups;
} Mover;

// The calling thread's.
SumTable mover_table(const Mover *mover);

static inline bool mover_shares(const Mover *mover) {
    enum { LEAST_SHARED_ARCS = 1 << 15 };
    return mover->graph.arcs >= LEAST_SHARED_ARCS;
}

// Improves the climb's labels.
void mover_move(Mover *mover);

// Divides each community into connected parts, each labelled by one of its vertices.
void mover_refine(Mover *mover, int32_t *parts);

// As in LouvainSteps.
MUST_CHECK Status mover_coarsen(void *state, const int32_t *groups, size_t count, Error *error);
