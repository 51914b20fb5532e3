// Connected components, by Afforest: two arcs of each vertex join most of the largest component,
// and only the vertices outside it need their other arcs read. Direction is ignored.
#pragma once

#include "analytics/algorithm.h"

enum { FIRST_ARCS = 2, COMPONENT_SAMPLE = 1024 };

// The vertex that stands for a sample's place. kernels/opencl/components.cl has the same.
static inline size_t sampled_vertex(size_t place, size_t vertices) {
    return place * vertices / COMPONENT_SAMPLE;
}

// The label that a sample has most often. Reorders it.
uint32_t commonest_label(uint32_t sample[COMPONENT_SAMPLE]);

// Both label each vertex with the lowest vertex of its component.
MUST_CHECK Status components_on_cpu(const Job *job, Error *error);
MUST_CHECK Status components_on_opencl(const Job *job, Error *error);

MUST_CHECK Status components_verify(const Job *job, Error *error);
