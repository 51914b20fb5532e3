// More landmarks for a graph under ip. The answers to one query may lie at the outer edges of
// several components, which one landmark per component does not reveal. So this draws random
// directions, and makes a landmark of each direction's extreme point: the node with the largest
// product. A node that is extreme in many directions is likely to come early.
#pragma once

#include "indices/proximity/nodes.h"
#include "indices/proximity/traversal.h"

// Appends the extreme points to the landmarks, as far as there is room.
MUST_CHECK Status extreme_points_add(const VectorStore *nodes, size_t seed, Landmarks *landmarks,
                                     Error *error);
