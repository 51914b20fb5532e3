// A graph's nodes are the places of a store for scoring. It is built and searched by their scores,
// and only what a search returns is measured exactly. Under ip a link holds the link_fold() of a
// score.
#pragma once

#include "indices/proximity/link.h"
#include "vectors/scorer.h"

// A score is NaN for a zero vector under cosine, which is at a right angle to everything.
static inline Link nodes_link(const VectorStore *nodes, float distance, int32_t node) {
    const float unknown = nodes->frame->space.metric == METRIC_COSINE ? 2 : INFINITY;
    return link_create(isnan(distance) ? unknown : distance, node);
}

// The farthest distance of a link that only rounding may have put after this one.
static inline float nodes_reach(const VectorStore *nodes, float distance) {
    const Space *space = &nodes->frame->space;
    return space->metric == METRIC_IP ? link_fold(link_unfold(distance) + nodes->slack)
                                      : 2 * space_limit(space, distance);
}
