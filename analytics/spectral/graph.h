// A graph prepared for spectral clustering: its weights, its connected components, and the
// diagonals of the variant's matrices.
#pragma once

#include "analytics/spectral/spectral.h"

// A range of positions in SpectralGraph.order.
typedef struct {
    size_t first, count;
    double volume; // the sum of its vertices' strengths
} Component;

// A vertex with no arc of positive weight is isolated, and belongs to no component.
typedef struct {
    Csr csr;
    double unit; // the factor that restores the original weights
    bool normalised;
    double *strengths, highest_strength;
    uint32_t *order;       // the vertices that are not isolated, by component, in BFS order
    uint32_t *places;      // each vertex's position in `order`, or NO_VERTEX
    Component all;         // the components together
    Component *components; // by descending volume
    size_t component_count;
} SpectralGraph;

MUST_CHECK Status spectral_graph_create(const GraphJob *job, SpectralGraph *graph, Error *error);

// The eigenproblem splits into independent subgraphs, each with eigenvectors that are 0 outside it.
// For the normalised Laplacian each component is a subgraph. The modularity matrix couples all
// components, so they form a single subgraph.
static inline size_t spectral_subgraphs(const SpectralGraph *graph) {
    return graph->normalised ? graph->component_count : graph->component_count > 0;
}

static inline const Component *spectral_subgraph(const SpectralGraph *graph, size_t subgraph) {
    return graph->normalised ? &graph->components[subgraph] : &graph->all;
}

// The number of eigenvectors needed for `clusters` clusters, not counting each subgraph's constant
// one. It is 0 if whole components or single vertices are the answer.
static inline size_t spectral_vectors(const SpectralGraph *graph, size_t clusters) {
    const size_t parts = spectral_subgraphs(graph);
    return parts < clusters && clusters < graph->all.count ? clusters - parts : 0;
}

// The diagonals of the matrices M and P that spectral.c defines.
static inline double spectral_mass(const SpectralGraph *graph, size_t vertex) {
    return graph->normalised ? graph->strengths[vertex] : graph->highest_strength;
}

static inline double spectral_potential(const SpectralGraph *graph, size_t vertex) {
    return spectral_mass(graph, vertex) - graph->strengths[vertex];
}

// The variant's objective: the normalised cut, or 1 minus the modularity. Lower is better. The
// labels must be below MOST_CLUSTERS.
double spectral_cost(const SpectralGraph *graph, const int32_t *labels);

// Assigns whole components to clusters, so that the clusters' volumes are about equal.
void spectral_group_components(const SpectralGraph *graph, size_t clusters, int32_t *labels);
