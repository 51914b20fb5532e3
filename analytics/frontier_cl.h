// Load balancing on OpenCL: divides the arcs of a frontier evenly among work-items. Each work-item
// finds its first arc by binary search in the prefix sums of the frontier's degrees, with the
// functions of kernels/opencl/sparse.cl.
#pragma once

#include "analytics/algorithm.h"

typedef struct {
    const DeviceGraph *graph;
    ClBuffer starts, scratch;
    uint64_t arcs; // the total degree of the list that was measured last
} Balancer;

MUST_CHECK Status balancer_create(const GraphJob *job, Balancer *balancer, Error *error);
MUST_CHECK Status balancer_measure(Balancer *balancer, const ClBuffer *list, size_t count,
                                   Error *error);
