// A graph as spectral clustering takes it: its components, and the matrices of its variant.
#pragma once

#include "analytics/spectral/spectral.h"

// A run of places in the graph's order.
typedef struct {
    size_t first, count;
    double volume; // the sum of its vertices' strengths
} Component;

// A vertex is isolated if it has no weight to another, and is then in no component.
typedef struct {
    Csr csr;
    double unit; // of its weights
    bool normalised;
    double *strengths, highest_strength;
    uint32_t *order;       // the other vertices, a component at a time, each breadth first
    uint32_t *places;      // each vertex's in that order, or NO_VERTEX
    Component all;         // the components together
    Component *components; // the one with the most volume first
    size_t component_count;
} SpectralGraph;

MUST_CHECK Status spectral_graph_create(const Job *job, SpectralGraph *graph, Error *error);

// Each part has eigenvectors of its own, which are 0 elsewhere. The normalised Laplacian has a part
// for each component, while the modularity matrix ties them all together.
static inline size_t spectral_parts(const SpectralGraph *graph) {
    return graph->normalised ? graph->component_count : graph->component_count > 0;
}

static inline const Component *spectral_part(const SpectralGraph *graph, size_t part) {
    return graph->normalised ? &graph->components[part] : &graph->all;
}

// How many eigenvectors these clusters take, beside each part's constant one. There are none where
// whole components or single vertices are the answer.
static inline size_t spectral_vectors(const SpectralGraph *graph, size_t clusters) {
    const size_t parts = spectral_parts(graph);
    return parts < clusters && clusters < graph->all.count ? clusters - parts : 0;
}

// The diagonals of spectral.h's matrices M and P.
static inline double spectral_mass(const SpectralGraph *graph, size_t vertex) {
    return graph->normalised ? graph->strengths[vertex] : graph->highest_strength;
}

static inline double spectral_potential(const SpectralGraph *graph, size_t vertex) {
    return spectral_mass(graph, vertex) - graph->strengths[vertex];
}

// What the variant seeks to lower: the normalised cut, or 1 less the modularity. The labels are
// below MOST_CLUSTERS.
double spectral_cost(const SpectralGraph *graph, const int32_t *labels);

// Shares whole components out, so that the clusters' volumes are about even.
void spectral_group_components(const SpectralGraph *graph, size_t clusters, int32_t *labels);
