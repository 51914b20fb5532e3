// The leaf of each entry tree that each query of a batch falls into. A search starts from the nodes
// of those leaves. Queries are answered in the order of their leaves in the first tree, so that
// each finds in the cache the nodes that those before it have read.
#pragma once

#include "base/groups.h"
#include "indices/proximity/forest.h"

typedef struct {
    int32_t *leaves; // `queries` per tree
    size_t queries;
    Groups by_leaf; // zeroed if the queries keep their order
    uint64_t evaluations;
} EntryLeaves;

// With no queries or no trees, it is empty. `coded` is as in BeamSearch.
MUST_CHECK Status entry_leaves_create(const Forest *forest, const VectorStore *nodes,
                                      const Vectors *queries, const CodedQuery *coded,
                                      EntryLeaves *entry_leaves, Error *error);
void entry_leaves_destroy(EntryLeaves *entry_leaves);

static inline int32_t entry_leaves_get(const EntryLeaves *entry_leaves, size_t tree, size_t query) {
    return entry_leaves->leaves[tree * entry_leaves->queries + query];
}

// The query that is answered at this position of the order.
static inline size_t entry_leaves_query_at(const EntryLeaves *entry_leaves, size_t position) {
    return entry_leaves->by_leaf.members ? (size_t)entry_leaves->by_leaf.members[position]
                                         : position;
}
