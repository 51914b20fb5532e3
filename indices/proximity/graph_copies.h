// A graph on OpenCL devices. It is built on the first device of a group, and each of the others
// then gets a copy, so that they can share a search's queries.
#pragma once

#include "indices/proximity/graph.h"

// What a search reads on one device.
typedef struct {
    const ClSpace *space;
    const ClRows *rows;
    const GraphBuffers *buffers;
} ResidentGraph;

// Member 0 has the graph itself, and `copy_count` more have copies.
ResidentGraph graph_on_member(const Graph *graph, size_t member);

// Copies a finished layer, and the layers above it. Does nothing on the CPU, or on one device.
MUST_CHECK Status layer_copy_to_members(Layer *layer, Error *error);

// Frees the graph's buffers on the first device, and all its copies.
void graph_unload(Graph *graph);
