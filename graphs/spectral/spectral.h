// Spectral clustering: k-means on the rows of a matrix's leading eigenvectors, at unit length.
//
// With adjacency A and strengths d, whose sum is 2m, the matrix of
//   balanced_cut is D^-1/2 A D^-1/2, which is the identity less the normalised Laplacian;
//   modularity   is A - d dᵀ / 2m.
#pragma once

#include "graphs/communities/partition.h"

typedef enum { SPECTRAL_BALANCED_CUT, SPECTRAL_MODULARITY } SpectralVariant;

typedef struct {
    SpectralVariant variant;
    size_t clusters;
    Affinity weights;
    double max_residual;
    size_t max_iters, seed;
} SpectralParams;

// clang-format off
#define CLUSTERS_PARAM(Struct)                                                                     \
    PARAM(Struct, clusters, PARAM_INTEGER, STAGE_BUILD), .least = 2, .most = 256,                  \
        .fallback.number = 8, .help = "Clusters to find"
// clang-format on

// The modularity matrix has no vector for the split that is none.
static inline size_t spectral_dimensions(const SpectralParams *params) {
    return params->clusters - (params->variant == SPECTRAL_MODULARITY);
}

MUST_CHECK Status spectral_verify(const Job *job, Error *error);
