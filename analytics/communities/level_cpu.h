// One level of Louvain's or Leiden's method on the CPU. Threads move vertices concurrently, and see
// each other's moves at once. Each thread adds up a vertex's weights by community in a dense table
// of its own, which takes more memory than hashing but has no collisions (Sahu, arXiv 2312.04876).
#pragma once

#include "analytics/communities/multilevel.h"
#include "base/groups.h"

typedef struct {
    double *sums;   // indexed by community; all 0 between uses
    uint32_t *seen; // the community at the other end of each arc
} SumTable;

typedef struct {
    Multilevel multilevel;
    Csr graph;  // of this level; after the first level, rows are not sorted
    Csr coarse; // the same graph, if it was allocated here and must be freed
    size_t most_coarse_bytes;

    double *totals; // each community's strength
    uint8_t *flags;
    int32_t *chunk_starts;
    SumTable tables; // the tables of all threads, `stride` entries apart
    size_t stride;
    Groups groups;
} CpuLevel;

// The calling thread's table.
SumTable cpu_level_table(const CpuLevel *level);

static inline bool cpu_level_is_parallel(const CpuLevel *level) {
    enum { LEAST_PARALLEL_ARCS = 1 << 15 };
    return level->graph.arcs >= LEAST_PARALLEL_ARCS;
}

// Local moving: changes Multilevel.labels to raise the modularity.
void cpu_level_move(CpuLevel *level);

// Leiden's refinement: divides each community into connected parts, and labels each part with one
// of its vertices.
void cpu_level_refine(CpuLevel *level, int32_t *parts);

// The `coarsen` step of LouvainSteps.
MUST_CHECK Status cpu_level_coarsen(void *state, const int32_t *groups, size_t count, Error *error);
