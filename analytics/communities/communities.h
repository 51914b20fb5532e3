// Community detection by Louvain's and Leiden's methods, which communities.c describes.
#pragma once

#include "analytics/communities/partition.h"

typedef enum { REFINE_VERTICES, REFINE_NONE } Refinement;

typedef struct {
    double resolution;
    Affinity weights;
    size_t max_size; // 0 for no limit
    double min_gain;
    size_t seed;
    size_t max_levels; // Louvain only; 0 for no limit
    Refinement refine; // Louvain only
    size_t iterations; // Leiden only
} CommunityParams;

// clang-format off
#define RESOLUTION_PARAM(Struct)                                                                   \
    PARAM(Struct, resolution, PARAM_REAL, STAGE_BUILD), .least = 1e-6, .most = 1e6,                \
        .fallback.number = 1, .help = "Higher values give more and smaller communities"
// clang-format on

// Finds the communities of `graph`, and writes their labels to the job's answer. `graph` may be a
// subgraph of the job's graph, or have other weights.
typedef Status Detector(const GraphJob *job, const Csr *graph, Error *error);

MUST_CHECK Detector louvain_on_cpu, louvain_on_opencl, leiden_on_cpu;

// Divides each of the answer's communities that is above max_size, until none is.
MUST_CHECK Status recluster(const GraphJob *job, const Csr *graph, Detector *detect, Error *error);

// Returns STATUS_WRONG if a much higher modularity is easy to reach. The answer must have been
// through partition_score().
MUST_CHECK Status communities_check_quality(const GraphJob *job, const Csr *graph, bool is_ours,
                                            Error *error);
