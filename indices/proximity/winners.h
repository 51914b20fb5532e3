// Under ip the answers to one query may lie on several islands, at their rims, which one landmark
// an island does not reveal. So the nodes that win some random directions are landmarks too. Those
// that win many are likely to come first.
#pragma once

#include "indices/proximity/nodes.h"
#include "indices/proximity/regions.h"

// Appends them, as far as there is room.
MUST_CHECK Status winners_add(const VectorStore *nodes, size_t seed, Landmarks *landmarks,
                              Error *error);
