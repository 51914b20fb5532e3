// PageRank by power iteration, which pagerank.c describes.
#pragma once

#include "analytics/spmv.h"

typedef enum { WEIGHTS_IGNORED, WEIGHTS_USED } WeightUse;

typedef struct {
    LoadBalance variant;
    double damping, tolerance;
    size_t iterations; // 0 to go on until the tolerance is met
    WeightUse weights;
} PagerankParams;

#define USUAL_DAMPING 0.85

// Iteration stops once the ranks change by no more than this in total. Their remaining error can be
// that change divided by 1 - damping. So the limit is lowered for a damping above the usual one,
// which keeps the error within 7 times the tolerance.
static inline double pagerank_most_change(const PagerankParams *params) {
    return params->damping > USUAL_DAMPING
               ? params->tolerance * (1 - params->damping) / (1 - USUAL_DAMPING)
               : params->tolerance;
}

// Parameters that external programs share. Each macro is the start of an entry in a table.
// clang-format off
#define DAMPING_PARAM(Struct)                                                                      \
    PARAM(Struct, damping, PARAM_REAL, STAGE_BUILD),  .most = 0.999,                               \
        .fallback.number = USUAL_DAMPING,                                                          \
        .help = "The probability that PageRank's random walk follows an arc instead of jumping"
#define TOLERANCE_PARAM(Struct)                                                                    \
    PARAM(Struct, tolerance, PARAM_REAL, STAGE_BUILD),  .least = 1e-12, .most = 1,                 \
        .fallback.number = 1e-6,                                                                   \
        .help = "Stop when an iteration changes the ranks by at most this much in total. If "      \
                "damping is above 0.85, the limit is multiplied by (1 - damping) / 0.15"
#define WEIGHTS_PARAM(Struct)                                                                      \
    PARAM(Struct, weights, PARAM_CHOICE, STAGE_BUILD),                                             \
        .choices = (const char *const[]){"ignore", "use", NULL},                                   \
        .help = "ignore counts every edge alike; use counts heavier edges for more and adds up "   \
                "repeated ones, so it does not suit distances"
// clang-format on

static inline bool pagerank_is_weighted(const GraphJob *job) {
    return ((const PagerankParams *)job->params)->weights == WEIGHTS_USED &&
           job->graph->network.out.weights;
}

// The job's outgoing arcs, with their weights only if the parameters ask for those.
static inline Csr pagerank_graph(const GraphJob *job) {
    Csr out = job->graph->network.out;
    out.weights = pagerank_is_weighted(job) ? out.weights : NULL;
    return out;
}

// One iteration on a device. It sets `*change` to the sum of the ranks' absolute changes.
typedef Status PagerankStep(void *state, double *change, Error *error);

MUST_CHECK Status pagerank_iterate(const GraphJob *job, PagerankStep *step, void *state,
                                   Error *error);

// For each vertex, 1 divided by the number or weight of its outgoing arcs, with its self-loop. A
// dangling vertex gets 0.
MUST_CHECK Status pagerank_inverse_totals(const GraphJob *job, double **inverses, Error *error);

// On an unweighted graph, these read only the offsets of the outgoing arcs, and allow repeated
// arcs. The pipeline benchmark relies on both.
MUST_CHECK Status pagerank_on_cpu(const GraphJob *job, Error *error);
MUST_CHECK Status pagerank_on_opencl(const GraphJob *job, Error *error);

MUST_CHECK Status pagerank_verify(const GraphJob *job, Error *error);
