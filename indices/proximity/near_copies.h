// Finds groups of nearly equal points. Such near-copies fill each other's neighbour lists, and then
// a search's beam, so that the search stalls. Where they are common, one representative of each
// group goes into an upper layer of the graph, which is searched first.
//
// A small group shows as a jump in the distances along its members' lists. A larger one fills those
// lists, and shows as a component that few edges leave. So the phases are: find each node's close
// neighbours, join them into components by union-find, and decide which components are groups.
#pragma once

#include "indices/proximity/edges.h"
#include "indices/proximity/nodes.h"

typedef struct {
    int32_t *nodes; // one of each group, and every node that is in none
    size_t count;   // 0 if near-copies are too rare to need an upper layer
    bool crowded;   // many lists have too few entries left for nodes outside their group
} Representatives;

// The nodes are Euclidean or cosine. The caller frees `chosen->nodes`.
MUST_CHECK Status near_copies_represent(const VectorStore *nodes, const Edges *nearest,
                                        Representatives *chosen, Error *error);
