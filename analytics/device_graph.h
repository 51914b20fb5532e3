// The input of a graph algorithm: a graph in host memory, with a copy on the OpenCL device if there
// is one. Several devices each hold the rows of one range of the vertices.
#pragma once

#include "analytics/workspace.h"
#include "base/matrix.h"
#include "base/rmat.h"
#include "kernels/device_group.h"

typedef struct {
    size_t vertices, arcs;
    ClBuffer offsets, targets, weights; // a kernel gets a null pointer for weights that are absent
} ClCsr;

// What an algorithm needs of a graph, beyond its outgoing arcs. Only that is built and uploaded.
typedef struct {
    bool weights, arcs_in, loops;
    bool pulls_only;      // of the outgoing arcs, OpenCL reads only how many each vertex has
    bool spreads;         // the algorithm can run on several devices, by ranges of vertices
    bool undirected;      // the algorithm is not defined on directed graphs
    bool generates_graph; // the algorithm generates its own RMAT graph, and needs only the
                          // parameters
} GraphNeeds;

// Runs k-means on the rows. analytics/ does not depend on clustering/, so the caller supplies this.
typedef Status KmeansFunction(const Device *device, const Matrix *rows, size_t clusters,
                              size_t seed, int32_t *labels, Error *error);

typedef struct DeviceGraph {
    const Device *device;
    Network network;
    const Rmat *rmat; // the generator's parameters, if the graph is an RMAT graph; or NULL
    KmeansFunction *kmeans;
    // Lists from the user, if any: Jaccard's pairs, and the dynamic graph's updates.
    VertexPairs query_pairs, inserted, deleted;

    // On an OpenCL device:
    ClCsr out, in;
    Workspace buffers;
    bool gpu_shape;
    size_t span;  // how many consecutive arcs a work-item takes
    size_t first; // the vertex of the first row of `out` and `in`; their targets are any vertices

    // On several devices, each member of the device has a graph of its own, with those fields.
    struct DeviceGraph *members;
} DeviceGraph;

// A graph on one device is its own only member.
static inline const DeviceGraph *device_graph_member(const DeviceGraph *graph, size_t member) {
    return graph->members ? &graph->members[member] : graph;
}

// A member's range starts at a multiple of this, and so at a whole word of a bitmap of vertices.
enum { SET_WORD = 32 };

MUST_CHECK Status cl_csr_upload(Workspace *buffers, const Csr *csr, bool with_weights, ClCsr *copy,
                                Error *error);

// Uploads what the algorithm needs to the OpenCL device, if there is one. The caller first sets the
// fields from `device` to `deleted`.
MUST_CHECK Status device_graph_open(DeviceGraph *graph, GraphNeeds needs, Error *error);
void device_graph_close(DeviceGraph *graph);

// The vertex whose row has this arc, or the number of vertices if the arc is past the last.
size_t csr_row_of_arc(const Csr *csr, size_t arc);

// The programs of both shapes, from sparse.cl and these files. DeviceGraph.gpu_shape is the index.
// clang-format off
#define SHAPED_PROGRAMS(...)                                                                       \
    {{(const char *const[]){"sparse.cl", __VA_ARGS__, NULL}, .options = "-D GPU_SHAPE=0"},         \
     {(const char *const[]){"sparse.cl", __VA_ARGS__, NULL}, .options = "-D GPU_SHAPE=1"}}
// clang-format on

#define GRAPH_LAUNCH(graph, programs, kernel, items, error, ...)                                   \
    CL_LAUNCH((graph)->device->opencl, &(programs)[(graph)->gpu_shape], kernel, items, error,      \
              __VA_ARGS__)

// The size of a work-group whose items work together, as GROUP in sparse.cl.
static inline size_t device_graph_group(const DeviceGraph *graph) {
    return graph->gpu_shape ? 256 : 1;
}

// The number of work-items for `count` arcs, when each takes `span` of them.
static inline size_t device_graph_items(const DeviceGraph *graph, size_t count) {
    return max_size(divide_up(count, graph->span), 1);
}

// The number of work-items for a loop FOR_OWN over about `count` things. Any number is correct.
size_t device_graph_workers(const DeviceGraph *graph, size_t count);

// The size of the parts of such a graph that an algorithm needs.
size_t device_graph_bytes(const Csr *shape, bool weighted, GraphNeeds needs);
