// Two uses of a breadth-first traversal of the graph of nearest neighbours.
//
// Clustered data falls into components: sets of nodes that have all their nearest neighbours among
// themselves. A search cannot get from one to another, so one node of each becomes a landmark,
// which every query scores before it starts. The traversal also gives an order of the nodes in
// which neighbours lie close together in memory.
#pragma once

#include "indices/proximity/edges.h"

// Only a node's nearest edges count. A farther one may cross a gap in one direction only, and a
// search from the other side would not find it.
enum { FOLLOWED_EDGES = 8 };

// A query scores every landmark. If there are more components than this, the smaller ones are
// reached only through the trees.
enum { MOST_LANDMARKS = 16384 };

// One node of each component, the largest component first.
typedef struct {
    int32_t nodes[MOST_LANDMARKS];
    size_t count;
    size_t extremes; // under ip, this many at the end come from extreme_points.h instead
} Landmarks;

MUST_CHECK Status traversal_find_landmarks(const Edges *nearest, Landmarks *landmarks,
                                           Error *error);

// Lists all nodes so that neighbours mostly lie close together.
MUST_CHECK Status traversal_order(const Edges *nearest, int32_t *order, Error *error);
