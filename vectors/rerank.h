// Turns a pool of candidates, which codes have put in a rough order, into a query's answer.
//
// Unless the caller fixes their number, the candidates are measured exactly for as long as the next
// could still be among the k nearest. That is judged by how far the estimates of those before it
// were off, so it follows the data, and queries that are unlike it too.
#pragma once

#include "kernels/cpu/points.h"
#include "vectors/quantiser.h"

// A candidate is this many standard deviations of the estimates' error too far to be measured.
#define RERANK_DEVIATIONS 3.5

// In place of a number of candidates: k estimates are the answer, unless the neighbours are so close
// together that the codes cannot order them. This suits the build of a graph. Not for ip.
#define RERANK_IF_CROWDED (-1.0)

// One thread's scratch.
typedef struct {
    const CpuPoints *originals; // without rows, an answer has the estimates as its distances
    double rerank;              // how many times k candidates to measure, or 0
    Candidate *best;
    float *widened;
    uint64_t evaluations;
} Reranker;

Reranker reranker_in(Arena *arena, const CpuPoints *originals, size_t k, double rerank);

// `pool` has scores and places, the least score first. Returns false if its last candidate was so
// near that true neighbours are likely to lie beyond it.
bool rerank(Reranker *reranker, const float *vector, const CodedQuery *query, const Candidate *pool,
            size_t count, Neighbours *row);
