// PageRank by power iteration. The rank of vertices with no way out is spread over all as one sum.
#pragma once

#include "analytics/product.h"

typedef enum { WEIGHTS_IGNORED, WEIGHTS_USED } WeightUse;

typedef struct {
    Balance variant;
    double damping, tolerance;
    size_t iterations; // 0 to go on until the tolerance is met
    WeightUse weights;
} PagerankParams;

#define USUAL_DAMPING 0.85

// The change of an iteration at which to stop. Ranks may be that over 1 - damping from the true
// ones, so a damping above the usual one lowers it, and they are always within 7 times the
// tolerance.
static inline double pagerank_most_change(const PagerankParams *params) {
    return params->damping > USUAL_DAMPING
               ? params->tolerance * (1 - params->damping) / (1 - USUAL_DAMPING)
               : params->tolerance;
}

// What PageRank is asked, whoever computes it. Each starts an entry of a parameter table.
// clang-format off
#define DAMPING_PARAM(Struct)                                                                      \
    PARAM(Struct, damping, PARAM_REAL, STAGE_BUILD),  .most = 0.999,                               \
        .fallback.number = USUAL_DAMPING,                                                          \
        .help = "The chance that a walk follows an arc, and does not jump"
#define TOLERANCE_PARAM(Struct)                                                                    \
    PARAM(Struct, tolerance, PARAM_REAL, STAGE_BUILD),  .least = 1e-12, .most = 1,                 \
        .fallback.number = 1e-6,                                                                   \
        .help = "Stop when an iteration changes the ranks by no more than this in all, or by "     \
                "less in proportion to 1 - damping where that is below 0.15"
#define WEIGHTS_PARAM(Struct)                                                                      \
    PARAM(Struct, weights, PARAM_CHOICE, STAGE_BUILD),                                             \
        .choices = (const char *const[]){"ignore", "use", NULL},                                   \
        .help = "Whether heavier edges count for more, and repeated ones add up. Not for distances"
// clang-format on

static inline bool pagerank_is_weighted(const Job *job) {
    return ((const PagerankParams *)job->params)->weights == WEIGHTS_USED &&
           job->device_graph->network.out.weights;
}

// The job's arcs by source, with their weights only where those count.
static inline Csr pagerank_graph(const Job *job) {
    Csr out = job->device_graph->network.out;
    out.weights = pagerank_is_weighted(job) ? out.weights : NULL;
    return out;
}

// A device's iteration, which gives the sum of the changes' sizes.
typedef Status PagerankStep(void *state, double *change, Error *error);

MUST_CHECK Status pagerank_iterate(const Job *job, PagerankStep *step, void *state, Error *error);

// For each vertex, 1 over the count or weight of its arcs and self-loop; or 0, if it has no way
// out.
MUST_CHECK Status pagerank_inverse_totals(const Job *job, double **inverses, Error *error);

// These read only the offsets of the arcs by source, and take repeated arcs, where unweighted.
MUST_CHECK Status pagerank_on_cpu(const Job *job, Error *error);
MUST_CHECK Status pagerank_on_opencl(const Job *job, Error *error);

MUST_CHECK Status pagerank_verify(const Job *job, Error *error);
