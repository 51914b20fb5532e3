// Adds reverse edges, which lead a search to the nodes that are in no other node's list. Each node
// first collects the best-ranked edges that point to it, and then merges their sources with its own
// edges.
#pragma once

#include "indices/proximity/edges.h"
#include "indices/proximity/nodes.h"

// Makes a new graph of `width` edges per node. The first half are the node's best `forward` edges.
// Then come the width / 2 nodes whose edges to it rank highest, and then its other forward edges. A
// reverse edge that the node has already is skipped and not replaced, because a worse reverse edge
// would displace a better forward one. Unused entries point to the node itself. On OpenCL both
// graphs are on the device.
MUST_CHECK Status reverse_merge(const VectorStore *nodes, const Edges *forward, size_t width,
                                Edges *merged, Error *error);
