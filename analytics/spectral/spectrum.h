// A graph's lowest eigenvectors, over all its subgraphs, without each subgraph's constant one.
#pragma once

#include "analytics/spectral/graph.h"

// The verifier computes up to this many more eigenvectors than the clusters need.
enum { MOST_EXTRA_VECTORS = 6 };

typedef struct {
    double value;
    size_t subgraph;
    float *entries; // one for each vertex
} Eigenvector;

typedef struct {
    Eigenvector vectors[MOST_CLUSTERS + MOST_EXTRA_VECTORS]; // by ascending value
    size_t count;
    size_t iterations, arcs; // the work of finding them
} Spectrum;

// Finds `count` vectors, which the graph must have, on the device of the job's workspace. Their
// entries go into `storage`, in any order.
MUST_CHECK Status spectrum_find(const GraphJob *job, const SpectralGraph *graph, size_t count,
                                float *storage, Spectrum *spectrum, Error *error);

// Sorts the vectors by ascending eigenvalue.
void spectrum_sort(Spectrum *spectrum);
