// Near-copies fill each other's lists, and then a search's beam. So where they are common, a
// representative of each group gets a place in an upper layer of the graph.
//
// A small group shows as a jump in the distances along its members' lists. A larger one fills those
// lists, and shows as a component that few edges leave.
#pragma once

#include "indices/proximity/edges.h"
#include "indices/proximity/nodes.h"

typedef struct {
    int32_t *nodes; // one of each group, and every node that is in none
    size_t count;   // 0 if groups take too few places in the lists
    bool crowded;   // many lists reach past their own group, and have too few places left there
} Representatives;

// The nodes are Euclidean or cosine. The caller frees `chosen->nodes`.
MUST_CHECK Status near_copies_represent(const VectorStore *nodes, const Edges *nearest,
                                        Representatives *chosen, Error *error);
