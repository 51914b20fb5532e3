// Spectral clustering, which spectral.c describes.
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
        .fallback.number = 8, .help = "The number of clusters to find"
// clang-format on

MUST_CHECK Status spectral_verify(const GraphJob *job, Error *error);
