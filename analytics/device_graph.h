// A graph where algorithms run on it: in host memory, and perhaps on an OpenCL device too.
#pragma once

#include "analytics/workspace.h"
#include "base/matrix.h"
#include "base/rmat.h"
#include "kernels/device.h"

typedef struct {
    size_t vertices, arcs;
    ClBuffer offsets, targets, weights; // a kernel gets a null pointer for weights that are absent
} ClCsr;

// What an algorithm reads, beside the arcs by source.
typedef struct {
    bool weights, arcs_in, loops;
    bool undirected; // it has no meaning on other graphs
    bool recipe;     // it makes the graph for itself, and reads nothing else
} Reads;

// Labels each row with one of `clusters`. Graphs know no index, so the harness supplies it.
typedef Status Kmeans(const Device *device, const Matrix *rows, size_t clusters, size_t seed,
                      int32_t *labels, Error *error);

typedef struct {
    const Device *device;
    Network network;
    const Rmat *recipe; // NULL unless that is how the graph was made
    Kmeans *kmeans;
    Pairs asked, inserted, deleted; // a user's own, if any

    // On an OpenCL device:
    ClCsr out, in;
    Workspace buffers;
    size_t span; // how many arcs or vertices a work-item takes
} DeviceGraph;

MUST_CHECK Status cl_csr_upload(Workspace *buffers, const Csr *csr, bool with_weights, ClCsr *copy,
                                Error *error);

// Give it the fields above those of the device. Copies to the device what will be read there.
MUST_CHECK Status device_graph_open(DeviceGraph *device_graph, Reads reads, Error *error);
void device_graph_close(DeviceGraph *device_graph);

// The work-items that cover `count` things, a span each.
static inline size_t device_graph_items(const DeviceGraph *device_graph, size_t count) {
    return max_size(divide_up(count, device_graph->span), 1);
}

// Where each arc is much work, a launch takes only this many, so that it stays short.
enum { ARCS_A_SLICE = 1 << 22 };

// The bytes of a graph of this shape that are read.
size_t device_graph_bytes(const Csr *shape, bool weighted, Reads reads);
