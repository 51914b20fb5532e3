// Connected components, which components.c describes.
#pragma once

#include "analytics/algorithm.h"

enum { FIRST_ARCS = 2, COMPONENT_SAMPLE = 1024 };

// The vertices of the sample are evenly spaced. kernels/opencl/components.cl has the same formula.
static inline size_t sampled_vertex(size_t place, size_t vertices) {
    return place * vertices / COMPONENT_SAMPLE;
}

// The most frequent label in the sample. Sorts the sample.
uint32_t commonest_label(uint32_t sample[COMPONENT_SAMPLE]);

// Both label each vertex with the lowest vertex of its component.
MUST_CHECK Status components_on_cpu(const GraphJob *job, Error *error);
MUST_CHECK Status components_on_opencl(const GraphJob *job, Error *error);

MUST_CHECK Status components_verify(const GraphJob *job, Error *error);
