// Communities of high modularity, by Louvain's method and by Leiden's. Both move vertices between
// communities while that gains, make each community a vertex of a smaller graph, and go on there.
#pragma once

#include "analytics/communities/partition.h"

typedef enum { REFINE_VERTICES, REFINE_NONE } Refinement;

typedef struct {
    double resolution;
    Affinity weights;
    size_t max_size; // 0 for any
    double min_gain;
    size_t seed;
    size_t max_levels; // of Louvain; 0 for any
    Refinement refine; // of Louvain
    size_t iterations; // of Leiden
} CommunityParams;

// clang-format off
#define RESOLUTION_PARAM(Struct)                                                                   \
    PARAM(Struct, resolution, PARAM_REAL, STAGE_BUILD), .least = 1e-6, .most = 1e6,                \
        .fallback.number = 1, .help = "Higher values give more and smaller communities"
// clang-format on

// Labels the vertices of `graph`, which need not be the device_graph's, in the job's answer.
typedef Status Detector(const Job *job, const Csr *graph, Error *error);

MUST_CHECK Detector louvain_on_cpu, louvain_on_opencl, leiden_on_cpu;

// Divides each of the answer's communities that is above max_size, until none is.
MUST_CHECK Status recluster(const Job *job, const Csr *graph, Detector *detect, Error *error);

// STATUS_WRONG for scored labels whose modularity is far below what is plainly within reach.
MUST_CHECK Status communities_check_quality(const Job *job, const Csr *graph, bool is_ours,
                                            Error *error);
