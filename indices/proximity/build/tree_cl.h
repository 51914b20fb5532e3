// Grows random-projection trees (see forest.h) on a device of the GPU shape, from the nodes that
// lie there. kernels/opencl/tree.cl has the steps.
#pragma once

#include "indices/proximity/forest.h"

// One tree at a time, with the scratch for growing it.
typedef struct {
    const VectorStore *nodes;
    size_t leaves;
    ClBuffer order, splits;
    ClBuffer next_order, keys, medians, histograms, slice_counts;
} ClTree;

// The nodes are uploaded.
MUST_CHECK Status cl_tree_create(const VectorStore *nodes, ClTree *tree, Error *error);
void cl_tree_destroy(ClTree *tree);

// Grows the same tree as forest_grow(), unless rounding moves a node across a median.
MUST_CHECK Status cl_tree_grow(ClTree *tree, Random random, Error *error);

// Copies it into a forest, as the tree `number`.
MUST_CHECK Status cl_tree_read(const ClTree *tree, Forest *forest, size_t number, Error *error);
