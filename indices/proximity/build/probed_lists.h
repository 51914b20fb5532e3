// Finds each node's nearest neighbours by searching an inverted file, as an alternative to
// NN-Descent. It splits the nodes into lists by k-means, and compares each node with the members of
// its nearest lists. That measures more pairs than NN-Descent, but in dense tiles, where a pair
// costs far less than in a join.
#pragma once

#include "indices/ivf/partition.h"
#include "indices/proximity/build/descent.h"

// The k-means parameters for splitting this many nodes.
PartitionParams probed_lists_params(const DescentParams *params, size_t nodes, size_t width);

// Makes new lists of each node's `width` nearest among params->build_nprobe k-means lists.
MUST_CHECK Status probed_lists_find(const VectorStore *nodes, const DescentParams *params,
                                    size_t width, Edges *lists, Error *error);

// The CPU finds the neighbours on 8-bit codes of all dimensions, and leaves the rows where they
// are.
StoreParams probed_lists_codes(bool on_opencl, size_t nodes, size_t dim);
