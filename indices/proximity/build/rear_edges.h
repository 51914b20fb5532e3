// Edges under ip for queries that point away from the data, so that their products are negative.
//
// Their answers are at the rear: among the nodes with the least products with the mean. Those are
// near the pole, and few edges lead to them. So the rear gets a graph of its own, which takes the
// place of most of its edges. Other queries seldom pass there.
#pragma once

#include "indices/proximity/build/layer.h"

// How many of a graph's nodes are at its rear.
size_t rear_edges_nodes(size_t nodes);

// The layer's nodes are as the base has them, and the build's frame is Euclidean.
MUST_CHECK Status rear_edges_add(const LayerBuild *build, Layer *layer, Error *error);
