// A graph in compressed sparse row (CSR) form. An arc is a directed edge, and a vertex's row is the
// list of its arcs' targets.
#pragma once

#include "base/error.h"
#include "base/sizes.h"

#include <math.h>
#include <stdbool.h>
#include <stdlib.h>

#define NO_VERTEX UINT32_MAX

// The arcs that leave vertex v are offsets[v] up to offsets[v + 1]. Their targets ascend, and none
// is repeated or is v.
typedef struct {
    size_t vertices, arcs;
    bool directed; // if false, each edge is stored as two arcs, one each way
    uint64_t *offsets;
    uint32_t *targets;
    float *weights; // finite and not negative; or NULL, where every arc weighs 1
    // Self-loops are kept apart, since most algorithms ignore them. This has the weight of each
    // vertex's self-loop: 0 if it has none, and -0 if it has one of weight 0. It is NULL if no
    // self-loops are kept.
    float *loops;
} Csr;

static inline void csr_destroy(Csr *csr) {
    free(csr->offsets);
    free(csr->targets);
    free(csr->weights);
    free(csr->loops);
    *csr = (Csr){0};
}

static inline size_t csr_degree(const Csr *csr, size_t vertex) {
    return csr->offsets[vertex + 1] - csr->offsets[vertex];
}

static inline uint32_t *csr_row(const Csr *csr, size_t vertex) {
    return csr->targets + csr->offsets[vertex];
}

// Whether `a` comes before `b` in the order of degrees, with ties by number.
static inline bool csr_has_lower_degree(const Csr *csr, size_t a, size_t b) {
    return (csr_degree(csr, a) << 32 | a) < (csr_degree(csr, b) << 32 | b);
}

static inline float csr_weight(const Csr *csr, size_t arc) {
    return csr->weights ? csr->weights[arc] : 1;
}

static inline bool csr_has_loop(const Csr *csr, size_t vertex) {
    return csr->loops && (csr->loops[vertex] > 0 || signbit(csr->loops[vertex]));
}

// What a self-loop adds to its vertex's strength. Like any undirected edge, it counts at both ends.
static inline double csr_loop_strength(const Csr *csr, size_t vertex) {
    if (!csr_has_loop(csr, vertex))
        return 0;
    return (csr->directed ? 1.0 : 2.0) * (csr->weights ? csr->loops[vertex] : 1);
}

// The sum of the weights of a vertex's arcs, without its self-loop.
static inline double csr_strength(const Csr *csr, size_t vertex) {
    if (!csr->weights)
        return (double)csr_degree(csr, vertex);
    double strength = 0;
    for (size_t arc = csr->offsets[vertex]; arc < csr->offsets[vertex + 1]; arc++)
        strength += csr->weights[arc];
    return strength;
}

static inline size_t csr_edges(const Csr *csr) {
    return csr->directed ? csr->arcs : csr->arcs / 2;
}

static inline size_t csr_bytes_for(size_t vertices, size_t arcs, bool weighted) {
    return (vertices + 1) * sizeof(uint64_t) +
           arcs * (sizeof(uint32_t) + (weighted ? sizeof(float) : 0));
}

static inline size_t csr_bytes(const Csr *csr) {
    return csr_bytes_for(csr->vertices, csr->arcs, csr->weights);
}

// A graph's outgoing and incoming arcs, both borrowed. For an undirected graph they are the same.
typedef struct {
    Csr out, in;
} Network;

// Pairs of vertices, which need not be edges.
typedef struct {
    uint32_t *ends; // two vertices for each pair; NULL if no list was given
    size_t count;
} VertexPairs;
