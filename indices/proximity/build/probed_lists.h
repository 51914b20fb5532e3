// Each node's nearest by a search of an inverted file, in place of NN-Descent. That measures more
// pairs, but in dense tiles, where a pair costs a small part of what it does in a join.
#pragma once

#include "indices/ivf/partition.h"
#include "indices/proximity/build/descent.h"

// Of the k-means lists that so many nodes are split into.
PartitionParams probed_lists_params(const DescentParams *params, size_t nodes, size_t width);

// Makes new lists of each node's `width` nearest among params->build_nprobe k-means lists.
MUST_CHECK Status probed_lists_find(const VectorStore *nodes, const DescentParams *params,
                                    size_t width, Edges *lists, Error *error);
