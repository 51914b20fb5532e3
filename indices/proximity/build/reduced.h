// Nodes along their leading principal axes, where near ones stay near and a distance costs less.
#pragma once

#include "indices/proximity/nodes.h"

enum { MOST_REDUCED_DIM = MAX_BLOCK_PANELS * PANEL_WIDTH };

// Euclidean, uploaded, and numbered as the nodes that they stand for. Must not move once created.
typedef struct {
    Frame frame;
    VectorStore nodes;
} Reduced;

MUST_CHECK Status reduced_create(const VectorStore *nodes, size_t dim, size_t seed,
                                 Reduced *reduced, Error *error);
void reduced_destroy(Reduced *reduced);

// What finding the axes takes.
size_t reduced_sample_bytes(size_t nodes, size_t full_dim, size_t dim);
