// What flooding a graph of nearest neighbours tells: where its islands are, and how to lay it out.
#pragma once

#include "indices/proximity/edges.h"

// A query measures them all. Beyond so many islands, the smaller are left to the trees.
enum { MOST_LANDMARKS = 16384 };

// A node of each island, the largest first. An island's nodes have all their nearest within it.
typedef struct {
    int32_t nodes[MOST_LANDMARKS];
    size_t count;
    size_t winners; // under ip, so many at the end come from winners.h instead
} Landmarks;

MUST_CHECK Status regions_find_landmarks(const Edges *nearest, Landmarks *landmarks, Error *error);

// Lists all nodes so that neighbours mostly lie close together.
MUST_CHECK Status regions_order(const Edges *nearest, int32_t *order, Error *error);
