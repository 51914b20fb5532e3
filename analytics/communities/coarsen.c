// The graph of a level's groups, on the CPU. Each row is written where it is sure to have room, and
// then the gaps are closed.
#include "analytics/communities/mover.h"

#include <string.h>

enum { AHEAD = 4, TURNS = 1024 };

// Returns how many arcs it wrote, and adds their weight to `cut`.
static size_t gather_row(const Mover *mover, const int32_t *groups, size_t group, const Csr *coarse,
                         double *cut) {
    const Csr *graph = &mover->graph;
    const SumTable table = mover_table(mover);
    const int32_t *members = group_members(&mover->groups, group);
    const size_t size = group_size(&mover->groups, group);
    const size_t left =
        graph->vertices - mover->groups.starts[group]; // members of all later groups
    uint32_t *targets = csr_row(coarse, group);
    size_t count = 0;
    for (size_t i = 0; i < size; i++) {
        __builtin_prefetch(graph->offsets + members[min_size(i + AHEAD + AHEAD, left - 1)]);
        prefetch(csr_row(graph, (size_t)members[min_size(i + AHEAD, left - 1)]),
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

static Status make_room(const Mover *mover, const int32_t *groups, Csr *coarse, Error *error) {
    TRY(ALLOCATE(coarse->offsets, coarse->vertices + 1, error));
    climb_rooms(&mover->climb, mover->graph.offsets, groups, coarse->vertices, coarse->offsets);
    coarse->arcs = coarse->offsets[coarse->vertices];
    TRY(ALLOCATE_ALIGNED(coarse->targets, coarse->arcs, error));
    return ALLOCATE_ALIGNED(coarse->weights, coarse->arcs, error);
}

static void close_gaps(Csr *coarse, const int32_t *degrees) {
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

Status mover_coarsen(void *state, const int32_t *groups, size_t count, Error *error) {
    Mover *mover = state;
    Csr coarse = {.vertices = count};
    if (make_room(mover, groups, &coarse, error) != STATUS_OK) {
        csr_destroy(&coarse);
        return STATUS_FAILED;
    }
    mover->most_coarse_bytes =
        max_size(mover->most_coarse_bytes, csr_bytes(&coarse) + csr_bytes(&mover->coarse));
    mover->groups.count = count;
    groups_fill(&mover->groups, groups, mover->graph.vertices);
    int32_t *degrees = mover->climb.scratch;
    double cut = 0;
#pragma omp parallel for schedule(dynamic, divide_up(count, TURNS)) reduction(+ : cut) if (mover_shares(mover))
    for (size_t group = 0; group < count; group++)
        degrees[group] = (int32_t)gather_row(mover, groups, group, &coarse, &cut);
    close_gaps(&coarse, degrees);
    mover->climb.cut = cut;
    mover->climb.answer->work += mover->graph.arcs;
    csr_destroy(&mover->coarse);
    mover->graph = mover->coarse = coarse;
    return STATUS_OK;
}
