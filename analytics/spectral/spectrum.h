// A graph's lowest eigenvectors, over all of its parts, leaving out each part's constant one.
#pragma once

#include "analytics/spectral/graph.h"

// The verifier looks this far past the vectors that the clusters take.
enum { MOST_EXTRA_VECTORS = 6 };

typedef struct {
    double value;
    size_t part;
    float *entries; // one for each vertex
} Eigenvector;

typedef struct {
    Eigenvector vectors[MOST_CLUSTERS + MOST_EXTRA_VECTORS]; // by ascending value
    size_t count;
    size_t iterations, arcs; // that finding them took
} Spectrum;

// Finds `count` vectors, which the graph must have, on the device of the job's workspace. Their
// entries go into `storage`, in any order.
MUST_CHECK Status spectrum_find(const Job *job, const SpectralGraph *graph, size_t count,
                                float *storage, Spectrum *spectrum, Error *error);

// Puts the vectors in their order.
void spectrum_sort(Spectrum *spectrum);
