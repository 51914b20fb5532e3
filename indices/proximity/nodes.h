// A graph's nodes are the places of a store for scoring (see vectors/scorer.h). The graph is built
// and searched by their float32 scores, and only the nodes that a search returns are measured
// exactly. Under ip a score may be negative, so a link holds its link_fold().
#pragma once

#include "indices/proximity/link.h"
#include "vectors/scorer.h"

// A score is NaN for a zero vector under cosine, which is at a right angle to everything.
static inline Link nodes_link(const VectorStore *nodes, float distance, int32_t node) {
    const float unknown = nodes->frame->space.metric == METRIC_COSINE ? 2 : INFINITY;
    return link_create(isnan(distance) ? unknown : distance, node);
}

// A link up to this limit may in truth be nearer than one at `distance`, because scores are
// rounded.
static inline float nodes_rerank_limit(const VectorStore *nodes, float distance) {
    const Space *space = &nodes->frame->space;
    return space->metric == METRIC_IP ? link_fold(link_unfold(distance) + nodes->slack)
                                      : 2 * space_limit(space, distance);
}
