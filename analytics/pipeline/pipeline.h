// The PageRank pipeline benchmark, which pipeline.c describes.
#pragma once

#include "analytics/algorithm.h"

// The first three stages, which each device implements. `filter` leaves PageRank's input in
// `filtered`.
typedef struct {
    Status (*generate)(void *state, Error *error);
    Status (*sort)(void *state, Error *error);
    Status (*filter)(void *state, DeviceGraph *filtered, Error *error);
} PipelineStages;

MUST_CHECK Status pipeline_run_stages(const GraphJob *job, const PipelineStages *stages,
                                      void *state, Error *error);

MUST_CHECK Status pipeline_on_cpu(const GraphJob *job, Error *error);
MUST_CHECK Status pipeline_on_opencl(const GraphJob *job, Error *error);
MUST_CHECK Status pipeline_verify(const GraphJob *job, Error *error);

enum { PIPELINE_ITERATIONS = 20 };
#define PIPELINE_DAMPING 0.85
