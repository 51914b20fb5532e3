// Where a batch of queries enters a graph: their leaves in its trees. Queries are answered in the
// order of the first tree, so that each finds in the cache what those before it have read.
#pragma once

#include "base/groups.h"
#include "indices/proximity/forest.h"

typedef struct {
    int32_t *leaves; // `queries` a tree
    size_t queries;
    Groups by_leaf; // zeroed if the queries keep their order
    uint64_t evaluations;
} Route;

// With no queries or no trees, it is empty.
MUST_CHECK Status route_create(const Forest *forest, const VectorStore *nodes,
                               const Vectors *queries, Route *route, Error *error);
void route_destroy(Route *route);

static inline int32_t route_leaf(const Route *route, size_t tree, size_t query) {
    return route->leaves[tree * route->queries + query];
}

static inline size_t route_query(const Route *route, size_t turn) {
    return route->by_leaf.members ? (size_t)route->by_leaf.members[turn] : turn;
}
