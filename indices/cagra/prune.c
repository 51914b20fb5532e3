// CAGRA's pruning, on the CPU and on OpenCL. For each node it notes the rank of every neighbour,
// counts each edge's detours by going through the neighbours' own lists, and keeps the edges with
// the fewest. That takes width² steps for a node, and reads no vector.
#include "indices/cagra/prune.h"

#include "base/scratch.h"
#include "indices/proximity/build/kernels.h"

enum { TASK_NODES = 1024, MOST_TABLE_SLOTS = 4096 };

typedef struct {
    uint16_t *ranks;  // of every node in the current list; 0 outside it, and rank 0 has no detour
    int32_t *detours; // by rank
    uint16_t *ends;   // the rank at which each detour ends
} PruneScratch;

static PruneScratch prune_scratch_in(Arena *arena, const Edges *lists) {
    PruneScratch scratch = {.ranks = arena_take(arena, lists->nodes, sizeof(uint16_t))};
    scratch.detours = arena_take(arena, lists->width, sizeof(int32_t));
    scratch.ends = arena_take(arena, lists->width * lists->width, sizeof(uint16_t));
    return scratch;
}

// Most paths of two edges end outside the list, so the others are picked out without a branch.
static void count_detours(const PruneScratch *counts, const Edges *lists, const int32_t *list) {
    const size_t width = lists->width;
    uint16_t *restrict ranks = counts->ranks, *restrict ends = counts->ends;
    for (size_t rank = 0; rank < width; rank++) {
        prefetch(edges_of(lists, list[rank]), width * sizeof *list);
        ranks[list[rank]] = (uint16_t)rank;
        counts->detours[rank] = 0;
    }
    size_t count = 0;
    for (size_t first = 0; first + 1 < width; first++) {
        const int32_t *onward = edges_of(lists, list[first]);
#pragma GCC unroll 4
        for (size_t second = 0; second < first; second++) {
            const size_t rank = ends[count] = ranks[onward[second]];
            count += rank > first;
        }
#pragma GCC unroll 4
        for (size_t second = first; second + 1 < width; second++) {
            const size_t rank = ends[count] = ranks[onward[second]];
            count += rank > second;
        }
    }
    for (size_t i = 0; i < count; i++)
        counts->detours[ends[i]]++;
    for (size_t rank = 0; rank < width; rank++)
        ranks[list[rank]] = 0;
}

// A counting sort by detours, of which an edge has fewer than `width`. Equals keep their order.
static void keep_fewest(const PruneScratch *counts, const int32_t *list, size_t width,
                        size_t degree, int32_t *kept) {
    uint16_t *places = memset(counts->ends, 0, width * sizeof *places);
    for (size_t rank = 0; rank < width; rank++)
        places[counts->detours[rank]]++;
    for (size_t detours = 1; detours < width; detours++)
        places[detours] += places[detours - 1];
    for (size_t rank = width; rank-- > 0;) {
        const size_t place = --places[counts->detours[rank]];
        if (place < degree)
            kept[place] = list[rank];
    }
}

static Status prune_on_cpu(const Edges *lists, Edges *pruned, Error *error) {
    Arena measured = {0};
    prune_scratch_in(&measured, lists);
    Scratch scratch;
    TRY(scratch_create(&measured, &scratch, error));
#pragma omp parallel
    {
        Arena arena = scratch_arena(&scratch);
        memset(arena.bytes, 0, scratch.stride);
        const PruneScratch counts = prune_scratch_in(&arena, lists);
#pragma omp for schedule(dynamic, TASK_NODES)
        for (size_t node = 0; node < lists->nodes; node++) {
            count_detours(&counts, lists, edges_of(lists, node));
            keep_fewest(&counts, edges_of(lists, node), lists->width, pruned->width,
                        edges_of(pruned, node));
        }
    }
    free(scratch.bytes);
    return STATUS_OK;
}

static Status prune_on_opencl(const VectorStore *nodes, const Edges *lists, Edges *pruned,
                              Error *error) {
    const BuildKernels kernels = build_kernels_for_edges(nodes);
    const size_t width = lists->width;
    const size_t slots = min_size(power_of_two_above(16 * width), MOST_TABLE_SLOTS);
    const BuildPass pass = {"prune_detours", lists->nodes, 8 * width * width, .group_each = true};
    return BUILD_PASS_RUN(&kernels, pass, error, cl_buffer(&lists->resident), cl_number(width),
                          cl_local(width * sizeof(uint32_t)), cl_local(width * sizeof(uint32_t)),
                          cl_local(slots * sizeof(uint16_t)), cl_number(slots),
                          cl_buffer(&pruned->resident), cl_number(pruned->width));
}

Status prune_detours(const VectorStore *nodes, const Edges *lists, size_t degree, Edges *pruned,
                     Error *error) {
    ClDevice *device = nodes->frame->device->opencl;
    TRY(edges_create_on(device, lists->nodes, degree, pruned, error));
    return device ? prune_on_opencl(nodes, lists, pruned, error)
                  : prune_on_cpu(lists, pruned, error);
}
