// The aggregation phase on the CPU: builds the graph in which each group of vertices is one vertex,
// and the arcs between two groups are one arc with the sum of their weights. Threads write the rows
// in parallel, each in a space that is sure to be large enough, and then the rows are packed.
#include "analytics/communities/level_cpu.h"

#include <string.h>

enum { PREFETCH_AHEAD = 4, CHUNKS = 1024 };

// Writes one group's row of the coarse graph. Returns its number of arcs, and adds their weight to
// `cut`.
static size_t gather_row(const CpuLevel *level, const int32_t *groups, size_t group,
                         const Csr *coarse, double *cut) {
    const Csr *graph = &level->graph;
    const SumTable table = cpu_level_table(level);
    const int32_t *members = group_members(&level->groups, group);
    const size_t size = group_size(&level->groups, group);
    const size_t left =
        graph->vertices - level->groups.starts[group]; // members of this and all later groups
    uint32_t *targets = csr_row(coarse, group);
    size_t count = 0;
    for (size_t i = 0; i < size; i++) {
        __builtin_prefetch(graph->offsets +
                           members[min_size(i + PREFETCH_AHEAD + PREFETCH_AHEAD, left - 1)]);
        prefetch(csr_row(graph, (size_t)members[min_size(i + PREFETCH_AHEAD, left - 1)]),
                 2 * (size_t)CACHE_LINE);
        const size_t first = graph->offsets[members[i]];
        const size_t degree = graph->offsets[members[i] + 1] - first;
        for (size_t j = 0; j < degree; j++) {
            table.seen[j] = (uint32_t)groups[graph->targets[first + j]];
            __builtin_prefetch(table.sums + table.seen[j]);
        }
        for (size_t j = 0; j < degree; j++) {
            const uint32_t other = table.seen[j];
            const float weight = csr_weight(graph, first + j);
            targets[count] = other;
            count += (table.sums[other] == 0) & (weight > 0) & (other != group);
            table.sums[other] += weight;
        }
    }
    table.sums[group] = 0;
    for (size_t i = 0; i < count; i++) {
        *cut += coarse->weights[coarse->offsets[group] + i] = (float)table.sums[targets[i]];
        table.sums[targets[i]] = 0;
    }
    return count;
}

static Status allocate_coarse(const CpuLevel *level, const int32_t *groups, Csr *coarse,
                              Error *error) {
    TRY(ALLOCATE(coarse->offsets, coarse->vertices + 1, error));
    multilevel_coarse_offsets(&level->multilevel, level->graph.offsets, groups, coarse->vertices,
                              coarse->offsets);
    coarse->arcs = coarse->offsets[coarse->vertices];
    TRY(ALLOCATE_ALIGNED(coarse->targets, coarse->arcs, error));
    return ALLOCATE_ALIGNED(coarse->weights, coarse->arcs, error);
}

static void pack_rows(Csr *coarse, const int32_t *degrees) {
    coarse->arcs = 0;
    for (size_t group = 0; group < coarse->vertices; group++) {
        const size_t from = coarse->offsets[group], degree = (size_t)degrees[group];
        if (degree > 0) {
            memmove(coarse->targets + coarse->arcs, coarse->targets + from,
                    degree * sizeof(uint32_t));
            memmove(coarse->weights + coarse->arcs, coarse->weights + from, degree * sizeof(float));
        }
        coarse->offsets[group] = coarse->arcs;
        coarse->arcs += degree;
    }
    coarse->offsets[coarse->vertices] = coarse->arcs;
}

Status cpu_level_coarsen(void *state, const int32_t *groups, size_t count, Error *error) {
    CpuLevel *level = state;
    Csr coarse = {.vertices = count};
    if (allocate_coarse(level, groups, &coarse, error) != STATUS_OK) {
        csr_destroy(&coarse);
        return STATUS_FAILED;
    }
    level->most_coarse_bytes =
        max_size(level->most_coarse_bytes, csr_bytes(&coarse) + csr_bytes(&level->coarse));
    level->groups.count = count;
    groups_fill(&level->groups, groups, level->graph.vertices);
    int32_t *degrees = level->multilevel.scratch;
    double cut = 0;
#pragma omp parallel for schedule(dynamic, divide_up(count, CHUNKS)) reduction(+ : cut) if (cpu_level_is_parallel(level))
    for (size_t group = 0; group < count; group++)
        degrees[group] = (int32_t)gather_row(level, groups, group, &coarse, &cut);
    pack_rows(&coarse, degrees);
    level->multilevel.cut = cut;
    level->multilevel.answer->work += level->graph.arcs;
    csr_destroy(&level->coarse);
    level->graph = level->coarse = coarse;
    return STATUS_OK;
}
