// Sorts candidates with next to no branch that depends on them.
#pragma once

#include "base/scratch.h"
#include "kernels/cpu/kernels.h"
#include "kernels/cpu/top_k.h"

typedef struct {
    const CpuKernels *kernels;
    Candidate *unsorted, *sorted;
    uint64_t *keys, *spare_keys;
} Sorter;

Sorter sorter_in(Arena *arena, const CpuKernels *kernels, size_t capacity);

// The same in memory of its own.
MUST_CHECK Status sorter_create(const CpuKernels *kernels, size_t capacity, Sorter *sorter,
                                Error *error);
void sorter_destroy(Sorter *sorter);

// Sorts the first `count` of `unsorted`, nearest first, and fills up to `least` with NO_CANDIDATE.
const Candidate *sorter_sort(const Sorter *sorter, size_t count, size_t least);
