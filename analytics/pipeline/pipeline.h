// The PageRank pipeline benchmark (Dreher et al., arXiv 1603.01876), in memory: generate RMAT's
// directed edges; sort them by start; filter out those into the vertices of the highest in-degree
// and of in-degree 1; and iterate. Repeated edges and self-loops count.
#pragma once

#include "analytics/algorithm.h"

// A device's first three stages. `filter` leaves the graph in `filtered`, for PageRank.
typedef struct {
    Status (*generate)(void *state, Error *error);
    Status (*sort)(void *state, Error *error);
    Status (*filter)(void *state, DeviceGraph *filtered, Error *error);
} PipelineStages;

MUST_CHECK Status pipeline_run_stages(const Job *job, const PipelineStages *stages, void *state,
                                      Error *error);

MUST_CHECK Status pipeline_on_cpu(const Job *job, Error *error);
MUST_CHECK Status pipeline_on_opencl(const Job *job, Error *error);
MUST_CHECK Status pipeline_verify(const Job *job, Error *error);

enum { PIPELINE_ITERATIONS = 20 };
#define PIPELINE_DAMPING 0.85
