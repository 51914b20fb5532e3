// Projects the nodes on their leading principal axes, for build_dim. Near nodes stay near there and
// a distance costs less, so the neighbour lists are found faster, though less accurately. The axes
// come from a sample of the nodes.
#pragma once

#include "indices/proximity/nodes.h"

enum { MOST_REDUCED_DIM = MAX_BLOCK_PANELS * PANEL_WIDTH };

// The projected nodes, which are Euclidean, uploaded, and numbered as the originals. Must not move
// once created.
typedef struct {
    Frame frame;
    VectorStore nodes;
} Reduced;

MUST_CHECK Status reduced_create(const VectorStore *nodes, size_t dim, size_t seed,
                                 Reduced *reduced, Error *error);
void reduced_destroy(Reduced *reduced);

// The memory that finding the axes takes.
size_t reduced_sample_bytes(size_t nodes, size_t dim, size_t axes);
