// The programs of a graph's build on OpenCL, and their launches. kernels/opencl/graph.cl explains
// their two shapes, for GPUs and for CPUs.
#pragma once

#include "indices/proximity/nodes.h"

// A tree's median is found by digits of this many bits.
enum { CL_DIGIT_BITS = 8 };

typedef struct {
    ClDevice *device;
    ClProgram program;
    size_t group;      // work-items in a group that serves one join, list or slice
    size_t tile;       // nodes in a tile of a join
    size_t list_lanes; // work-items for each node in a light pass over the lists
} BuildKernels;

static inline bool builds_in_gpu_shape(const VectorStore *nodes) {
    return nodes->frame->device->opencl && nodes->frame->opencl.shape == SCAN_SHAPE_GPU;
}

// The kernels that read the nodes' rows, in the type that they were uploaded in.
BuildKernels build_kernels_for_rows(const VectorStore *nodes);

// Mirrors NODES_PARAMETERS in graph.cl.
#define CL_NODES_ARGUMENTS(nodes)                                                                  \
    CL_ROWS_ARGUMENTS(&(nodes)->resident), cl_number((nodes)->count),                              \
        cl_number((nodes)->frame->space.dim), cl_real((nodes)->factors[0])

// The kernels that read none, so that one program serves every metric and type.
BuildKernels build_kernels_for_edges(const VectorStore *nodes);

typedef struct {
    const char *kernel;
    size_t items;
    size_t item_work; // at most, in multiply-adds
    bool group_each;  // an item takes a work-group, and not a work-item
    bool is_light;    // the items may take far less than their work, so their time says nothing
} BuildPass;

// Runs a pass in as many launches as keep each one short. The first two arguments are set to the
// range of each launch's items.
MUST_CHECK Status build_pass_run(const BuildKernels *kernels, BuildPass pass, ClArgument *arguments,
                                 size_t count, Error *error);

// The same, with the arguments that follow the kernel's RANGE_PARAMETERS.
#define BUILD_PASS_RUN(kernels, pass, error, ...)                                                  \
    build_pass_run(kernels, pass, (ClArgument[]){cl_number(0), cl_number(0), __VA_ARGS__},         \
                   2 + COUNT_OF(((const ClArgument[]){__VA_ARGS__})), error)
