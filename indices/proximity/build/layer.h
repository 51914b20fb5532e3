// The build of a graph over some rows, and of the upper layers that it needs.
#pragma once

#include "indices/proximity/graph_params.h"

// Makes the new graph to search, from lists of nearest neighbours that are at least `degree` long.
// On OpenCL both are on the device.
typedef Status Connect(const VectorStore *nodes, const Edges *lists, size_t degree, Edges *edges,
                       Error *error);

typedef struct {
    const Frame *frame;
    const DescentParams *params;
    Connect *connect;
    size_t level;      // how many layers lie below
    bool only_queries; // nothing will read out each node's nearest, so they are not kept
} LayerBuild;

// Takes over `ids`, which name distinct rows of the base. The layer is zeroed, and must not move.
MUST_CHECK Status layer_build(const LayerBuild *build, const StoreSource *source, int32_t *ids,
                              size_t count, Layer *layer, Error *error);

// One step of that: finds the edges, the nearest and the trees of a layer that has its nodes.
// On OpenCL it leaves the first two on the device.
MUST_CHECK Status layer_connect(const LayerBuild *build, Layer *layer, Error *error);
