// Edges under ip for opposite queries: those that point away from the data, so that their products
// are negative.
//
// Their answers are among the nodes that have the lowest products with the mean. Those nodes are
// near the pole of the inversion (see inversion.h), and few edges lead to them. So they get a
// subgraph of their own, built about a pole on the other side of the mean, whose edges replace most
// of theirs. Other queries seldom pass through these nodes, and lose little.
#pragma once

#include "indices/proximity/build/layer.h"

// How many of a graph's nodes are in that subgraph.
size_t opposite_edges_nodes(size_t nodes);

// The layer's nodes are not inverted, and the build's frame is Euclidean.
MUST_CHECK Status opposite_edges_add(const LayerBuild *build, Layer *layer, Error *error);
