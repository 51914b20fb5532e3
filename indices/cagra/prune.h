// An edge X → Y has a detour X → Z → Y if both of those edges rank before it in their lists.
// A search can do without the edges that have many.
#pragma once

#include "indices/proximity/edges.h"
#include "indices/proximity/nodes.h"

// Makes a new graph of each list's `degree` edges with the fewest detours, ties by rank. On OpenCL
// both graphs are on the device.
MUST_CHECK Status prune_detours(const VectorStore *nodes, const Edges *lists, size_t degree,
                                Edges *pruned, Error *error);
