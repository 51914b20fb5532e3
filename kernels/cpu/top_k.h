// The k best candidates of one query, in a max-heap that is always full.
#pragma once

#include "base/neighbours.h"
#include "kernels/space.h"

#include <math.h>
#include <stdbool.h>

typedef struct {
    double distance; // squared, or -dot
    uint32_t id;
} Candidate;

// Worse than any real candidate; its id reads as NO_NEIGHBOUR.
#define NO_CANDIDATE ((Candidate){INFINITY, UINT32_MAX})

// Without short circuits, because these branches cannot be predicted.
static inline bool candidate_before(Candidate a, Candidate b) {
    return (a.distance < b.distance) | ((a.distance == b.distance) & (a.id < b.id));
}

// Up to this k the heap is simply kept in descending order, which mispredicts less.
enum { MOST_ORDERED_K = 32 };

static inline void heap_replace_worst(Candidate *heap, size_t k, Candidate candidate) {
    size_t place = 0;
    for (size_t child = 1; child < k; place = child, child = 2 * child + 1) {
        if (child + 1 < k)
            child += candidate_before(heap[child], heap[child + 1]);
        if (!candidate_before(candidate, heap[child]))
            break;
        heap[place] = heap[child];
    }
    heap[place] = candidate;
}

static inline void top_k_replace_worst(Candidate *heap, size_t k, Candidate candidate) {
    if (k > MOST_ORDERED_K) {
        heap_replace_worst(heap, k, candidate);
        return;
    }
    size_t place = 0;
    for (; place + 1 < k && candidate.distance < heap[place + 1].distance; place++)
        heap[place] = heap[place + 1];
    for (; place + 1 < k && candidate_before(candidate, heap[place + 1]); place++)
        heap[place] = heap[place + 1];
    heap[place] = candidate;
}

// Removes and returns the worst of the `left` that remain. Only for emptying the heap.
static inline Candidate top_k_pop(Candidate *heap, size_t k, size_t left) {
    if (k <= MOST_ORDERED_K)
        return heap[k - left];
    const Candidate worst = heap[0];
    heap_replace_worst(heap, left - 1, heap[left - 1]);
    return worst;
}

// Empties a heap of row->k candidates into the row.
static inline void top_k_drain(Candidate *heap, const Space *space, Neighbours *row) {
    for (size_t left = row->k; left > 0; left--) {
        const Candidate worst = top_k_pop(heap, row->k, left);
        row->ids[left - 1] = (int32_t)worst.id;
        row->distances[left - 1] = space_reported_distance(space, worst.distance);
    }
}
