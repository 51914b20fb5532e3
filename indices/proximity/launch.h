// What the host code of the graph kernels shares. kernels/opencl/graph.cl explains their two
// shapes, for GPUs and for CPUs.
#pragma once

#include "indices/proximity/nodes.h"

// A join works on tiles of this many nodes.
enum { CL_GRAPH_TILE = 32 };

// The size of a work-group in a build.
size_t graph_build_group(const VectorStore *nodes);

// It reads the nodes in the type that they were uploaded in.
ClProgram graph_build_program(const VectorStore *nodes);

// How many of `count` items a short launch may have, if each takes about `work` operations.
size_t graph_launch_step(size_t count, size_t work);

// Mirrors NODES_PARAMETERS in graph.cl.
#define CL_NODES_ARGUMENTS(nodes)                                                                  \
    CL_ROWS_ARGUMENTS(&(nodes)->resident), cl_number((nodes)->count),                              \
        cl_number((nodes)->frame->space.dim), cl_real((nodes)->factors[0])
