// Working memory for each thread, cut into arrays that start on cache lines.
//
// Write one function that takes its arrays from an Arena. Run it on an empty Arena to learn the
// size for scratch_create(), and then in each thread on scratch_arena().
#pragma once

#include "base/memory.h"

#include <omp.h>

typedef struct {
    char *bytes; // or NULL, to measure
    size_t used;
} Arena;

static inline void *arena_take(Arena *arena, size_t count, size_t size) {
    void *taken = arena->bytes ? arena->bytes + arena->used : NULL;
    arena->used += round_up(count * size, CACHE_LINE);
    return taken;
}

// Release `bytes` with free(). They are not zeroed.
typedef struct {
    char *bytes;
    size_t stride;
} Scratch;

MUST_CHECK static inline Status scratch_create(const Arena *measured, Scratch *scratch,
                                               Error *error) {
    scratch->stride = measured->used;
    return ALLOCATE_ALIGNED(scratch->bytes,
                            max_size((size_t)omp_get_max_threads(), (size_t)omp_get_num_threads()) *
                                scratch->stride,
                            error);
}

// The calling thread's share.
static inline Arena scratch_arena(const Scratch *scratch) {
    return (Arena){scratch->bytes + (size_t)omp_get_thread_num() * scratch->stride, 0};
}

// The common case: a few rows of floats for each thread.
MUST_CHECK static inline Status scratch_create_rows(size_t rows, size_t dim, Scratch *scratch,
                                                    Error *error) {
    Arena measured = {0};
    arena_take(&measured, rows * dim, sizeof(float));
    return scratch_create(&measured, scratch, error);
}

static inline float *scratch_rows(const Scratch *scratch) {
    return (float *)scratch_arena(scratch).bytes;
}
