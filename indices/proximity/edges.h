// A directed graph in which every node has the same number of edges.
#pragma once

#include "base/memory.h"
#include "kernels/opencl/device.h"

// The targets lie on the host, on an OpenCL device, or on both. The steps of a build on OpenCL pass
// them on without taking them off the device.
typedef struct {
    int32_t *targets; // NULL if they are only on the device
    size_t nodes, width;
    ClBuffer resident;
} Edges;

// The targets are not initialised. They are on the host, or only on `device` unless that is NULL.
MUST_CHECK Status edges_create_on(ClDevice *device, size_t nodes, size_t width, Edges *edges,
                                  Error *error);
void edges_destroy(Edges *edges);

MUST_CHECK static inline Status edges_create(size_t nodes, size_t width, Edges *edges,
                                             Error *error) {
    return edges_create_on(NULL, nodes, width, edges, error);
}

// Leaves the targets only on the device, unless that is NULL.
MUST_CHECK Status edges_move_to(ClDevice *device, Edges *edges, Error *error);

// Copies them to the host, unless they are there already.
MUST_CHECK Status edges_download(Edges *edges, Error *error);

// Moves the buffer on `device` out of `edges`, or else uploads a new one from the host.
MUST_CHECK Status edges_hand_over(ClDevice *device, Edges *edges, ClBuffer *buffer, Error *error);

// The next two work on the device if the edges are there, and then leave their result only there.

// A new graph of each node's first `width` edges.
MUST_CHECK Status edges_first(const Edges *edges, size_t width, Edges *first, Error *error);

// Gives each node the number `new_numbers[node]`.
MUST_CHECK Status edges_renumber(Edges *edges, const int32_t *new_numbers, Error *error);

static inline int32_t *edges_of(const Edges *edges, size_t node) {
    return edges->targets + node * edges->width;
}

static inline size_t edges_bytes(const Edges *edges) {
    return edges->nodes * edges->width * sizeof *edges->targets;
}
