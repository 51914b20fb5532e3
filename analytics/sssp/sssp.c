// Single-source shortest paths, for weights that are not negative. Every variant relaxes arcs,
// which lowers a target's distance if the arc gives a shorter path. They differ in the order,
// trading wasted relaxations for parallelism:
// - dijkstra takes one vertex at a time, nearest first, and wastes nothing.
// - bellman_ford takes every vertex that has changed, in rounds. It has the most parallelism, and
//   may relax an arc many times.
// - delta_stepping (Meyer and Sanders, 2003) puts vertices in buckets of distances of width delta,
//   and empties the nearest bucket first. It relaxes light arcs, which weigh at most delta, until
//   the bucket stays empty, and then its heavy arcs.
// - near_far (Davidson and others, 2014) keeps only the nearest bucket. All other vertices wait in
//   one far pile, which is split again when the bucket is empty.
//
// This file has the parameters, and chooses delta.
#include "analytics/sssp/sssp.h"

#include "base/sort.h"

#include <math.h>

enum { SAMPLE = 2048, LARGE_PILE = 4096 };

// The automatic delta aims at this many light arcs per vertex. A round costs more on OpenCL, and
// most on a GPU, so buckets are wider there.
enum { LIGHT_ON_CPU = 8, LIGHT_ON_OPENCL = 16, LIGHT_ON_GPU = 32 };

// Estimates from a sample of arcs the delta that gives a vertex `light_arcs` light arcs. Vertices
// are reached through arcs, so the degree that matters is the mean degree of an arc's target.
static double automatic_delta(const Csr *graph, double light_arcs) {
    double weights[SAMPLE], degrees = 0, sum = 0;
    const size_t count = min_size(graph->arcs, SAMPLE);
    Random random = random_stream(0, "delta", 0);
    for (size_t i = 0; i < count; i++) {
        const size_t arc = count < SAMPLE ? i : random_below(&random, graph->arcs);
        sum += weights[i] = csr_weight(graph, arc);
        degrees += (double)max_size(csr_degree(graph, graph->targets[arc]), 1);
    }
    if (sum == 0)
        return 1;
    sort_doubles(weights, count);
    const double share = light_arcs * (double)count / degrees;
    size_t place = (size_t)(fmin(share, 0.5) * (double)count);
    while (weights[place] == 0)
        place++;
    return weights[place] * fmax(2 * share, 1);
}

void delta_adapt(Delta *delta, size_t far_count, size_t work) {
    if (delta->automatic && far_count >= LARGE_PILE && work - delta->work < far_count)
        delta->width *= 2;
    delta->work = work;
}

static bool has_delta(const void *given) {
    const SsspVariant variant = ((const SsspParams *)given)->variant;
    return variant == SSSP_NEAR_FAR || variant == SSSP_DELTA_STEPPING;
}

static const Param entries[] = {
    {PARAM(SsspParams, variant, PARAM_CHOICE, STAGE_BUILD), .label = "",
     .choices =
         (const char *const[]){"near_far", "delta_stepping", "bellman_ford", "dijkstra", NULL},
     .help = "near_far relaxes the nearest band of distances first; delta_stepping takes buckets "
             "of distances, light arcs before heavy ones; bellman_ford relaxes every vertex that "
             "changed; dijkstra takes one vertex at a time, on the CPU only"},
    {PARAM(SsspParams, delta, PARAM_REAL, STAGE_SEARCH), .least = 1e-30, .most = 1e38,
     .applies = has_delta, .automatic_help = "from the weights and degrees",
     .help = "The range of distances in one band of near_far, or one bucket of delta_stepping"},
    {SOURCE_VERTEX_PARAM(SsspParams)},
};

static const ParamTable params = PARAM_TABLE(SsspParams, entries);

static Status check(const void *given, size_t vertices, bool on_opencl, Error *error) {
    const SsspParams *sssp = given;
    if (on_opencl && sssp->variant == SSSP_DIJKSTRA)
        return FAIL(error, STATUS_UNSUPPORTED, "dijkstra is sequential; use the device cpu");
    return check_vertex("source", sssp->source, vertices, error);
}

static Status run(const GraphJob *job, Error *error) {
    const SsspParams *sssp = job->params;
    const Device *device = job->graph->device;
    if (sssp->variant == SSSP_DIJKSTRA)
        return sssp_dijkstra(job, error);
    Delta delta = {has_delta(sssp) ? sssp->delta : INFINITY, .automatic = false};
    if (delta.width == 0) {
        const double light_arcs = !device->opencl                ? LIGHT_ON_CPU
                                  : device_has_gpu_shape(device) ? LIGHT_ON_GPU
                                                                 : LIGHT_ON_OPENCL;
        delta = (Delta){automatic_delta(&job->graph->network.out, light_arcs), .automatic = true};
    }
    if (has_delta(sssp))
        answer_set_stat(job->answer, "delta", delta.width);
    return (device->opencl ? sssp_on_opencl : sssp_on_cpu)(job, delta, error);
}

const Algorithm sssp_algorithm = {
    .name = "sssp",
    .label = "SSSP",
    .help =
        "Shortest paths: each vertex's distance from the source, or infinity if it is unreachable.",
    .value_name = "distance",
    .values = VALUES_REAL,
    .params = &params,
    .needs = {.weights = true},
    .nondeterministic = true,
    .vertex_bytes = 128,
    .check = check,
    .run = run,
    .verify = sssp_verify,
};
