// The input of a graph algorithm: a graph in host memory, with a copy on the OpenCL device if there
// is one.
#pragma once

#include "analytics/workspace.h"
#include "base/matrix.h"
#include "base/rmat.h"
#include "kernels/device.h"

typedef struct {
    size_t vertices, arcs;
    ClBuffer offsets, targets, weights; // a kernel gets a null pointer for weights that are absent
} ClCsr;

// What an algorithm needs of a graph, beyond its outgoing arcs. Only that is built and uploaded.
typedef struct {
    bool weights, arcs_in, loops;
    bool undirected;      // the algorithm is not defined on directed graphs
    bool generates_graph; // the algorithm generates its own RMAT graph, and needs only the
                          // parameters
} GraphNeeds;

// Runs k-means on the rows. analytics/ does not depend on clustering/, so the caller supplies this.
typedef Status KmeansFunction(const Device *device, const Matrix *rows, size_t clusters,
                              size_t seed, int32_t *labels, Error *error);

typedef struct {
    const Device *device;
    Network network;
    const Rmat *rmat; // the generator's parameters, if the graph is an RMAT graph; or NULL
    KmeansFunction *kmeans;
    // Lists from the user, if any: Jaccard's pairs, and the dynamic graph's updates.
    VertexPairs query_pairs, inserted, deleted;

    // On an OpenCL device:
    ClCsr out, in;
    Workspace buffers;
    size_t span; // how many arcs or vertices a work-item takes
} DeviceGraph;

MUST_CHECK Status cl_csr_upload(Workspace *buffers, const Csr *csr, bool with_weights, ClCsr *copy,
                                Error *error);

// Uploads what the algorithm needs to the OpenCL device, if there is one. The caller first sets the
// fields from `device` to `deleted`.
MUST_CHECK Status device_graph_open(DeviceGraph *graph, GraphNeeds needs, Error *error);
void device_graph_close(DeviceGraph *graph);

// The number of work-items for `count` arcs or vertices, when each takes `span` of them.
static inline size_t device_graph_items(const DeviceGraph *graph, size_t count) {
    return max_size(divide_up(count, graph->span), 1);
}

// A kernel that does much work for each arc is launched on this many at a time, so that no launch
// runs for long.
enum { ARCS_PER_LAUNCH = 1 << 22 };

// The size of the parts of such a graph that an algorithm needs.
size_t device_graph_bytes(const Csr *shape, bool weighted, GraphNeeds needs);
