// Spectral clustering: k-means on the rows of a matrix's eigenvectors, at unit length.
//
// A graph has adjacency A, strengths d that sum to 2m, their diagonal D, and the Laplacian L = D -
// A. Both variants take the lowest eigenvectors of K x = λ M x.
//   balanced_cut has K = L and M = D, whose eigenvalues are the normalised Laplacian's.
//   modularity wants the highest of A - d dᵀ / 2m. With h the highest strength, M = h I and
//   P = M - D, those are the lowest of K = L + P + d dᵀ / 2m.
#pragma once

#include "analytics/communities/partition.h"

enum { MOST_CLUSTERS = 256 };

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
    PARAM(Struct, clusters, PARAM_INTEGER, STAGE_BUILD), .least = 2, .most = MOST_CLUSTERS,        \
        .fallback.number = 8, .help = "Clusters to find"
// clang-format on

MUST_CHECK Status spectral_verify(const Job *job, Error *error);
