// A directed graph in which every node has the same number of edges.
#pragma once

#include "base/memory.h"

typedef struct {
    int32_t *targets;
    size_t nodes, width;
} Edges;

// The targets are not initialised.
MUST_CHECK Status edges_create(size_t nodes, size_t width, Edges *edges, Error *error);
void edges_destroy(Edges *edges);

// A new graph of each node's first `width` edges.
MUST_CHECK Status edges_first(const Edges *edges, size_t width, Edges *first, Error *error);

// Gives each node the number `new_numbers[node]`.
MUST_CHECK Status edges_renumber(Edges *edges, const int32_t *new_numbers, Error *error);

static inline int32_t *edges_of(const Edges *edges, size_t node) {
    return edges->targets + node * edges->width;
}

static inline size_t edges_bytes(const Edges *edges) {
    return edges->nodes * edges->width * sizeof *edges->targets;
}
