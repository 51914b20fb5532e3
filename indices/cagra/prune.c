// CAGRA's pruning, on the CPU and on OpenCL. For each node it notes the rank of every neighbour,
// counts each edge's detours by going through the neighbours' own lists, and keeps the edges with
// the fewest. That takes width² steps for a node, and reads no vector.
#include "indices/cagra/prune.h"

#include "base/scratch.h"
#include "indices/proximity/build/kernels.h"

enum { TASK_NODES = 1024, MOST_TABLE_SLOTS = 4096 };

typedef struct {
    uint16_t *ranks;   // of every node in the current list; 0 outside it, and rank 0 has no detour
    uint32_t *detours; // by rank
} PruneScratch;

static PruneScratch prune_scratch_in(Arena *arena, const Edges *lists) {
    uint16_t *ranks = arena_take(arena, lists->nodes, sizeof *ranks);
    return (PruneScratch){ranks, arena_take(arena, lists->width, sizeof(uint32_t))};
}

static void count_detours(const PruneScratch *counts, const Edges *lists, const int32_t *list) {
    const size_t width = lists->width;
    for (size_t rank = 0; rank < width; rank++) {
        prefetch(edges_of(lists, list[rank]), width * sizeof *list);
        counts->ranks[list[rank]] = (uint16_t)rank;
        counts->detours[rank] = 0;
    }
    for (size_t first = 0; first + 1 < width; first++) {
        const int32_t *onward = edges_of(lists, list[first]);
        for (size_t second = 0; second + 1 < width; second++) {
            const size_t rank = counts->ranks[onward[second]];
            // A node outside the list adds 0. Those additions go to different counters, or each
            // would wait for the one before.
            counts->detours[rank ? rank : second] += rank > max_size(first, second);
        }
    }
    for (size_t rank = 0; rank < width; rank++)
        counts->ranks[list[rank]] = 0;
}

static void keep_fewest(uint32_t *detours, const int32_t *list, size_t width, size_t degree,
                        int32_t *kept) {
    for (size_t rank = 0; rank < width; rank++)
        detours[rank] = (uint32_t)(detours[rank] * width + rank);
    for (size_t rank = 0; rank < width; rank++) {
        uint32_t place = 0;
        for (size_t other = 0; other < width; other++)
            place += detours[other] < detours[rank];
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
            keep_fewest(counts.detours, edges_of(lists, node), lists->width, pruned->width,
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
