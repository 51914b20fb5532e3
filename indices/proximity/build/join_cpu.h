// NN-Descent's local join on the CPU. It packs a few nodes into panels, measures all their pairs a
// tile at a time, and offers each node of a pair to the other's list.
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
} NeighbourLists;

static inline Link *lists_of(const NeighbourLists *lists, size_t node) {
    return lists->links + node * lists->width;
}

// One thread's scratch.
typedef struct {
    const NeighbourLists *lists;
    Scorer scorer;
    float *panels, *distances;
    Link *offers;
} JoinScratch;

JoinScratch join_scratch_in(Arena *arena, const NeighbourLists *lists, size_t most_members);

// Joins each of the first `new_count` members with every other.
void join(const JoinScratch *scratch, const int32_t *members, size_t count, size_t new_count);
