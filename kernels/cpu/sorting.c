// Sorts candidates in two steps. The first orders integer keys made of each distance's leading
// bits, by counting or by a radix sort, and has almost no branches. An insertion sort then corrects
// the few candidates whose keys were too coarse.
#include "kernels/cpu/sorting.h"

#include "base/float_bits.h"
#include "base/memory.h"
#include "base/radix.h"

Sorter sorter_in(Arena *arena, const CpuKernels *kernels, size_t capacity) {
    Sorter sorter = {kernels, .unsorted = arena_take(arena, capacity, sizeof(Candidate))};
    sorter.sorted = arena_take(arena, capacity, sizeof(Candidate));
    sorter.keys = arena_take(arena, capacity, sizeof(uint64_t));
    sorter.spare_keys = arena_take(arena, capacity, sizeof(uint64_t));
    return sorter;
}

Status sorter_create(const CpuKernels *kernels, size_t capacity, Sorter *sorter, Error *error) {
    Arena measured = {0}, arena = {0};
    *sorter = sorter_in(&measured, kernels, capacity);
    TRY(ALLOCATE_ALIGNED(arena.bytes, measured.used, error));
    *sorter = sorter_in(&arena, kernels, capacity);
    return STATUS_OK;
}

void sorter_destroy(Sorter *sorter) {
    free(sorter->unsorted); // the first of its arrays
}

// The place replaces the lowest bits, which makes the keys distinct and 32 bits wide.
static void order_by_counting(const Sorter *sorter, size_t count) {
    int32_t keys[MOST_RANKED_KEYS + PANEL_WIDTH], ranks[MOST_RANKED_KEYS];
    for (size_t i = 0; i < count; i++) {
        const uint32_t bits = float_ordered((float)sorter->unsorted[i].distance) / 2;
        keys[i] = (int32_t)(bits - bits % MOST_RANKED_KEYS + i);
    }
    for (size_t i = 0; i < PANEL_WIDTH; i++)
        keys[count + i] = INT32_MAX;
    sorter->kernels->rank_keys(keys, count, ranks);
    for (size_t i = 0; i < count; i++)
        sorter->sorted[ranks[i]] = sorter->unsorted[i];
}

// By the digits of the distance's upper 24 bits, from the lowest up.
static void order_by_digits(const Sorter *sorter, size_t count) {
    for (size_t i = 0; i < count; i++)
        sorter->keys[i] = (uint64_t)float_ordered((float)sorter->unsorted[i].distance) << 32 | i;
    const uint64_t *keys = radix_sort(sorter->keys, sorter->spare_keys, count, 64 - 24, 64);
    for (size_t i = 0; i < count; i++)
        sorter->sorted[i] = sorter->unsorted[(uint32_t)keys[i]];
}

static int nearest_first(const void *a, const void *b) {
    const Candidate *first = a, *second = b;
    return candidate_before(*second, *first) - candidate_before(*first, *second);
}

// By insertion, unless many distances were too close for their keys.
static void finish_sorting(Candidate *sorted, size_t count) {
    enum { MOST_MOVES_EACH = 16 };
    for (size_t i = 1, moves = 0; i < count; i++) {
        const Candidate candidate = sorted[i];
        size_t place = i;
        for (; place > 0 && candidate_before(candidate, sorted[place - 1]); place--, moves++)
            sorted[place] = sorted[place - 1];
        sorted[place] = candidate;
        if (moves > MOST_MOVES_EACH * count) {
            qsort(sorted, count, sizeof *sorted, nearest_first);
            return;
        }
    }
}

const Candidate *sorter_sort(const Sorter *sorter, size_t count, size_t least) {
    if (count == 1)
        sorter->sorted[0] = sorter->unsorted[0];
    else if (count <= sorter->kernels->most_ranked_keys)
        order_by_counting(sorter, count);
    else
        order_by_digits(sorter, count);
    finish_sorting(sorter->sorted, count);
    for (size_t i = count; i < least; i++)
        sorter->sorted[i] = NO_CANDIDATE;
    return sorter->sorted;
}
