// PageRank is the fraction of its time that a random walk spends at each vertex. With probability
// `damping` the walk follows an arc, and otherwise it jumps to any vertex. From a dangling vertex,
// which has no outgoing arc, it always jumps (Page and others, 1999).
//
// The ranks are found by power iteration from equal ranks. Each iteration divides every rank among
// the vertex's outgoing arcs, and then each vertex sums what its incoming arcs bring: a sparse
// matrix-vector product. Pulling along incoming arcs needs no atomics, but needs the reversed
// graph.
//
// This file has the stopping rule and the parameters. An iteration is in pagerank_cpu.c or
// pagerank_cl.c.
#include "analytics/pagerank/pagerank.h"

#include <math.h>

// An iteration's total change starts at 2 or less, and shrinks by at least the factor `damping`
// each time. So after this many iterations, any change above the tolerance is only rounding.
static size_t enough_iterations(const PagerankParams *params) {
    return 2 + (size_t)(log(pagerank_most_change(params) / 2) / log(fmax(params->damping, 0.01)));
}

Status pagerank_iterate(const GraphJob *job, PagerankStep *step, void *state, Error *error) {
    const PagerankParams *params = job->params;
    const size_t most = params->iterations ? params->iterations : enough_iterations(params);
    for (size_t iteration = 0; iteration < most; iteration++) {
        double change = 0;
        TRY(step(state, &change, error));
        job->answer->rounds++;
        job->answer->work += job->graph->network.in.arcs;
        if (!params->iterations && change <= pagerank_most_change(params))
            break;
    }
    return STATUS_OK;
}

Status pagerank_inverse_totals(const GraphJob *job, double **inverses, Error *error) {
    const Csr out = pagerank_graph(job);
    TRY(WORKSPACE_ARRAY(job->workspace, *inverses, out.vertices, error));
#pragma omp parallel for
    for (size_t vertex = 0; vertex < out.vertices; vertex++) {
        const double total = csr_strength(&out, vertex) + csr_loop_strength(&out, vertex);
        (*inverses)[vertex] = total > 0 ? 1 / total : 0;
    }
    return STATUS_OK;
}

static bool has_tolerance(const void *given) {
    return ((const PagerankParams *)given)->iterations == 0;
}

static const Param entries[] = {
    {PARAM(PagerankParams, variant, PARAM_CHOICE, STAGE_BUILD), .label = "",
     .choices = (const char *const[]){"merge_path", "rows", NULL},
     .help = "How threads share the work: merge_path gives them equal parts of the arcs and "
             "vertices; rows gives them whole vertices"},
    {DAMPING_PARAM(PagerankParams)},
    {PARAM(PagerankParams, iterations, PARAM_INTEGER, STAGE_BUILD), .least = 1, .most = 1e6,
     .automatic_help = "until the tolerance is met",
     .help = "Run exactly this many iterations, and ignore the tolerance"},
    {TOLERANCE_PARAM(PagerankParams), .applies = has_tolerance},
    {WEIGHTS_PARAM(PagerankParams)},
};

static const ParamTable params = PARAM_TABLE(PagerankParams, entries);

static Status run(const GraphJob *job, Error *error) {
    return (job->graph->device->opencl ? pagerank_on_opencl : pagerank_on_cpu)(job, error);
}

const Algorithm pagerank_algorithm = {
    .name = "pagerank",
    .label = "PageRank",
    .help = "PageRank: each vertex's share of a random walk's time. The ranks sum to 1.",
    .value_name = "rank",
    .values = VALUES_REAL,
    .params = &params,
    .needs = {.arcs_in = true, .loops = true, .pulls_only = true, .spreads = true},
    .vertex_bytes = 48,
    .run = run,
    .verify = pagerank_verify,
};
