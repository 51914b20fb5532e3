// Makes a Csr from edges that are given twice, first to be counted and then to be placed, so that
// no list of them is ever held.
#pragma once

#include "base/csr_tidy.h"

typedef struct {
    uint32_t from, to;
    float weight;
} Arc;

typedef struct ArcSink ArcSink;

// Threads share a batch, so this many at a time are best.
enum { ARC_BATCH = 1 << 16 };

MUST_CHECK Status arcs_add(ArcSink *sink, const Arc *arcs, size_t count, Error *error);

typedef struct {
    size_t vertices;
    bool directed; // or else each arc stands for its reverse too
    bool weighted;
    // Passes every edge to arcs_add(), the same ones each time.
    Status (*emit)(const void *context, ArcSink *sink, Error *error);
    const void *context;
    Repeats repeats;
    bool keeps_loops;
} ArcSource;

// Edges that a source gave and that are not among its graph's arcs.
typedef struct {
    size_t loops, repeats;
} Dropped;

// `dropped` may be NULL.
MUST_CHECK Status csr_build(const ArcSource *source, Csr *csr, Dropped *dropped, Error *error);

// From a list in memory. `shape` needs no `emit` or `context`.
MUST_CHECK Status csr_from_arcs(ArcSource shape, const Arc *arcs, size_t count, Csr *csr,
                                Error *error);

// From a function, which threads call with `shape.context` and each number below `count`.
MUST_CHECK Status csr_from_function(ArcSource shape,
                                    Arc (*edge)(const void *context, size_t number), size_t count,
                                    Csr *csr, Error *error);

// A new graph with every arc reversed, and no self-loops.
MUST_CHECK Status csr_reverse(const Csr *csr, Csr *reversed, Error *error);

// For other programs: a copy with the self-loops among its arcs, which breaks the rule of a Csr's
// rows. An undirected one is there twice, as any edge is.
MUST_CHECK Status csr_inline_loops(const Csr *csr, Csr *copy, Error *error);
