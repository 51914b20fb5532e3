// What the host code of the graph kernels shares. kernels/opencl/graph.cl explains their two
// shapes, for GPUs and for CPUs.
#pragma once

#include "indices/proximity/nodes.h"

// A join works on tiles of this many nodes, and a search on batches of this many.
enum { CL_GRAPH_TILE = 32 };

// The size of a work-group in a build and in a search. In a search, several work-items share each
// distance.
size_t graph_build_group(const VectorStore *nodes);
size_t graph_search_group(const VectorStore *nodes);

// Both programs read the nodes in the type that they were uploaded in.
ClProgram graph_build_program(const VectorStore *nodes);

// The queries are float32, unless they are the nodes of this layer or of one below. If `spill`, the
// query and the beam are in global memory.
ClProgram graph_search_program(const VectorStore *nodes, ElementType queries, bool spill);

// How many of `count` items a short launch may have, if each takes about `work` operations.
size_t graph_launch_step(size_t count, size_t work);

// Mirrors NODES_PARAMETERS in graph.cl.
#define CL_NODES_ARGUMENTS(nodes)                                                                  \
    CL_ROWS_ARGUMENTS(&(nodes)->resident), cl_number((nodes)->count),                              \
        cl_number((nodes)->frame->space.dim), cl_real((nodes)->factors[0])
