// Reverse edges, which lead a search to the nodes that no list of nearest neighbours names.
#pragma once

#include "indices/proximity/edges.h"
#include "indices/proximity/nodes.h"

// Makes a new graph of `width` edges a node. The first half are its best `forward` edges. Then come
// the width / 2 nodes whose edges to it rank highest, and then its other edges. One that is there
// already is skipped and not replaced: a worse reverse edge would cost a better forward one.
// Spare places name the node itself.
MUST_CHECK Status reverse_merge(const VectorStore *nodes, const Edges *forward, size_t width,
                                Edges *merged, Error *error);
