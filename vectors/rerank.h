// Turns a pool of candidates, which codes have put in a rough order, into a query's answer.
//
// Unless the caller fixes their number, the candidates are measured exactly for as long as the next
// could still be among the k nearest. That is judged by how far the estimates of those before it
// were off, so it follows the data, and queries that are unlike it too.
#pragma once

#include "kernels/cpu/points.h"
#include "vectors/quantiser.h"

// A candidate is measured unless it is too far by a *margin* of so many standard deviations of the
// estimates' error. A search that takes more care to find candidates has a wider one, so that the
// recall rises towards 1 with the effort. This is the margin of a typical search.
#define USUAL_MARGIN 3.0

// For a search that makes so many times the least effort.
static inline double rerank_margin(double effort) {
    return fmin(2 + 0.6 * log2(fmax(1, effort)), 5);
}

// In place of a number of candidates: k estimates are the answer, unless the neighbours are so
// close together that the codes cannot order them. This suits the build of a graph. Not for ip.
#define RERANK_IF_CROWDED (-1.0)

// One thread's scratch.
typedef struct {
    const CpuPoints *originals; // without rows, an answer has the estimates as its distances
    double rerank;              // how many times k candidates to measure, or 0
    double margin;
    Candidate *best;
    float *widened;
    uint64_t evaluations;
} Reranker;

Reranker reranker_in(Arena *arena, const CpuPoints *originals, size_t k, double rerank,
                     double margin);

// `pool` has estimates and places, the least first. Returns false if its last candidate was so
// near that true neighbours are likely to lie beyond it.
bool rerank(Reranker *reranker, const float *vector, const CodedQuery *query, const Candidate *pool,
            size_t count, Neighbours *row);
