// Builds a Csr in two passes over the edges, the first to count them and the second to place them.
// No list of the edges is ever held in memory.
#pragma once

#include "base/csr_canonical.h"

typedef struct {
    uint32_t from, to;
    float weight;
} Arc;

typedef struct ArcSink ArcSink;

// A batch is processed in parallel, so it is best to pass about this many arcs at a time.
enum { ARC_BATCH = 1 << 16 };

MUST_CHECK Status arcs_add(ArcSink *sink, const Arc *arcs, size_t count, Error *error);

typedef struct {
    size_t vertices;
    bool directed; // if false, each arc stands for its reverse too
    bool weighted;
    // Passes every edge to arcs_add(), the same ones each time.
    Status (*emit)(const void *context, ArcSink *sink, Error *error);
    const void *context;
    Repeats repeats;
    bool keeps_loops;
} ArcSource;

// The self-loops and repeated edges that a source gave, which did not become arcs.
typedef struct {
    size_t loops, repeats;
} DroppedEdges;

// `dropped` may be NULL.
MUST_CHECK Status csr_build(const ArcSource *source, Csr *csr, DroppedEdges *dropped, Error *error);

// Builds from a list in memory. `shape` needs no `emit` or `context`.
MUST_CHECK Status csr_from_arcs(ArcSource shape, const Arc *arcs, size_t count, Csr *csr,
                                Error *error);

// Builds from a function, which is called in parallel with `shape.context` and each number below
// `count`.
MUST_CHECK Status csr_from_function(ArcSource shape,
                                    Arc (*edge)(const void *context, size_t number), size_t count,
                                    Csr *csr, Error *error);

// A new graph with every arc reversed, and no self-loops.
MUST_CHECK Status csr_reverse(const Csr *csr, Csr *reversed, Error *error);

// Makes a copy for external programs, with the self-loops among its arcs, which a Csr otherwise
// never has. An undirected self-loop appears twice, as every undirected edge does.
MUST_CHECK Status csr_inline_loops(const Csr *csr, Csr *copy, Error *error);
