// The cost model, the memory and the tuning ranges that the nndescent and cagra indices share.
#pragma once

#include "indices/proximity/graph_params.h"

// `params` is a GraphParams.
Work graph_work(const void *params, const DataShape *shape, const Device *device);

// The graph has `width` edges a node, which are merged from its first `degree` and their reverses.
IndexMemory graph_memory(const DescentParams *params, size_t width, const MemoryRequest *request);

// The ranges of the degree and the beam width.
TuningRange graph_degree_range(const DataShape *shape);
TuningRange graph_beam_range(const DataShape *shape);

double graph_likely_beam(double nines, size_t k);

// The members of an IndexType that describe a graph's cost and behaviour. On OpenCL, the order in
// which a graph takes its edges is the device's.
#define GRAPH_DESCRIPTION                                                                          \
    .effort = "beam_width", .work = graph_work, .varies_on_opencl = true,                          \
    .tuning.likely_effort = graph_likely_beam, .tuning.stable_recall = true
