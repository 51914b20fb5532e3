// The join on the CPU: the pairs among a few nodes, measured a tile at a time and offered to their
// lists.
#pragma once

#include "base/lock.h"
#include "base/scratch.h"
#include "indices/proximity/build/descent.h"

// Every node's nearest so far, sorted.
typedef struct {
    const VectorStore *nodes;
    Link *links;
    size_t width;
    SpinLock *locks;
} Lists;

static inline Link *lists_of(const Lists *lists, size_t node) {
    return lists->links + node * lists->width;
}

// One thread's scratch.
typedef struct {
    const Lists *lists;
    Scorer scorer;
    float *panels, *distances;
    Link *offers;
} Joiner;

Joiner joiner_in(Arena *arena, const Lists *lists, size_t most_members);

// Joins each of the first `new_count` members with every other.
void join(const Joiner *joiner, const int32_t *members, size_t count, size_t new_count);
