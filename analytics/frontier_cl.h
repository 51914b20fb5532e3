// Shares the arcs of a list of vertices evenly among work-items: the prefix sums of their degrees
// let each find its first arc by binary search. See Share in kernels/opencl/sparse.cl.
#pragma once

#include "analytics/algorithm.h"

typedef struct {
    const DeviceGraph *device_graph;
    ClBuffer starts, scratch;
    uint64_t arcs; // of the list that was measured last
} Balancer;

MUST_CHECK Status balancer_create(const Job *job, Balancer *balancer, Error *error);
MUST_CHECK Status balancer_measure(Balancer *balancer, const ClBuffer *list, size_t count,
                                   Error *error);
