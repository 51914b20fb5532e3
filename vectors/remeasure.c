#include "vectors/remeasure.h"

#include "base/scratch.h"
#include "kernels/cpu/points.h"

typedef struct {
    float *query, *point;
    Candidate *heap;
} Buffers;

static Buffers buffers_in(Arena *arena, size_t dim, size_t k) {
    float *rows = arena_take(arena, 2 * dim, sizeof(float));
    return (Buffers){rows, rows ? rows + dim : NULL, arena_take(arena, k, sizeof(Candidate))};
}

Status remeasure_from_base(const CpuKernels *kernels, const Vectors *base, Codes codes,
                           Metric metric, Neighbours *found, Error *error) {
    const Space space = {.metric = metric, .dim = base->dim};
    Arena measured = {0};
    buffers_in(&measured, base->dim, found->k);
    Scratch scratch;
    TRY(scratch_create(&measured, &scratch, error));
#pragma omp parallel for
    for (size_t number = 0; number < found->rows; number++) {
        Arena arena = scratch_arena(&scratch);
        const Buffers buffers = buffers_in(&arena, base->dim, found->k);
        const float *query = vectors_row(base, number, buffers.query);
        Neighbours row = neighbours_slice(found, number, 1);
        for (size_t i = 0; i < row.k; i++)
            buffers.heap[i] = NO_CANDIDATE;
        for (size_t i = 0; i < row.k && row.ids[i] != NO_NEIGHBOUR; i++) {
            const float *point = codec_row(codes, base, (size_t)row.ids[i], buffers.point);
            top_k_replace_worst(
                buffers.heap, row.k,
                (Candidate){cpu_distance(kernels, &space, point, query), (uint32_t)row.ids[i]});
        }
        top_k_drain(buffers.heap, &space, &row);
    }
    free(scratch.bytes);
    return STATUS_OK;
}
