// Random-projection trees, whose leaves hold nodes that are likely to be near one another. They
// give NN-Descent its first pairs, and a search its entry points.
//
// A split projects its nodes on the line between two of them and cuts at the median. A tree is
// therefore complete and needs no pointers: split s has the children 2s and 2s + 1, and the leaves
// are equal parts of one permutation of the nodes.
#pragma once

#include "indices/proximity/nodes.h"

enum { MOST_LEAF_NODES = 64, MOST_ENTRY_TREES = 5 };

// A vector goes right if its score against ends[0], minus its score against ends[1], is at least
// the threshold. Mirrored in beam_search.cl and tree.cl.
typedef struct {
    int32_t ends[2];
    float threshold;
} Split;

typedef struct {
    Split *splits;   // `leaves` per tree, numbered from 1
    int32_t *orders; // `nodes` per tree
    size_t trees, leaves, nodes;
} Forest;

static inline size_t forest_leaves(size_t nodes) {
    return power_of_two_above(divide_up(nodes, MOST_LEAF_NODES));
}

// Makes room for the trees, which are yet to be grown.
MUST_CHECK Status forest_create(size_t trees, size_t nodes, Forest *forest, Error *error);
void forest_destroy(Forest *forest);

// Grows the tree `tree` on the host, in place of any that was there.
MUST_CHECK Status forest_grow(Forest *forest, size_t tree, const VectorStore *nodes, Random random,
                              Error *error);

// Sets the ends of a tree's split `number` to two different places among its `count` nodes. Returns
// the rest of the split's random stream.
Random forest_draw_ends(uint64_t seed, size_t number, size_t count, Split *split);

// Gives each node the number `new_numbers[node]`.
void forest_renumber(Forest *forest, const int32_t *new_numbers);

static inline int32_t *forest_order(const Forest *forest, size_t tree) {
    return forest->orders + tree * forest->nodes;
}

static inline size_t forest_split_bytes(const Forest *forest) {
    return forest->trees * forest->leaves * sizeof *forest->splits;
}

static inline size_t forest_order_bytes(const Forest *forest) {
    return forest->trees * forest->nodes * sizeof *forest->orders;
}
