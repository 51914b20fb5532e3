// The PageRank pipeline benchmark (Dreher and others, arXiv 1603.01876) times the preparation of a
// graph as well as its analysis. Here it runs in memory, with no files between its four stages:
// - generate the directed edges of an RMAT graph;
// - sort them by source;
// - filter out the edges into vertices that have the highest in-degree, or in-degree 1;
// - run 20 iterations of PageRank.
// Repeated edges and self-loops are kept, and count as any other edge does.
#include "analytics/pipeline/pipeline.h"

#include "analytics/pagerank/pagerank.h"
#include "base/clock.h"

static Status end_stage(const GraphJob *job, const char *name, double *start, Error *error) {
    if (job->graph->device->opencl)
        TRY(cl_wait(job->graph->device->opencl, error));
    const double now = clock_ms();
    answer_set_stat(job->answer, name, now - *start);
    *start = now;
    return STATUS_OK;
}

Status pipeline_run_stages(const GraphJob *job, const PipelineStages *stages, void *state,
                           Error *error) {
    double start = clock_ms();
    TRY(stages->generate(state, error));
    TRY(end_stage(job, "generate_ms", &start, error));
    TRY(stages->sort(state, error));
    TRY(end_stage(job, "sort_ms", &start, error));
    DeviceGraph filtered = {
        .device = job->graph->device, .gpu_shape = job->graph->gpu_shape, .span = job->graph->span};
    TRY(stages->filter(state, &filtered, error));
    TRY(end_stage(job, "filter_ms", &start, error));
    const PagerankParams params = {.damping = PIPELINE_DAMPING, .iterations = PIPELINE_ITERATIONS};
    TRY(pagerank_algorithm.run(&(GraphJob){&filtered, &params, job->workspace, job->answer},
                               error));
    return end_stage(job, "iterate_ms", &start, error);
}

static Status run(const GraphJob *job, Error *error) {
    return (job->graph->device->opencl ? pipeline_on_opencl : pipeline_on_cpu)(job, error);
}

const Algorithm pipeline_algorithm = {
    .name = "pipeline",
    .label = "Pipeline",
    .help = "The PageRank pipeline, on a dataset of the generator rmat: it generates, sorts and "
            "filters the edges, and iterates 20 times. Each stage is timed.",
    .value_name = "rank",
    .values = VALUES_REAL,
    .params = &no_params,
    .needs = {.generates_graph = true},
    .vertex_bytes = 80 + RMAT_EDGES_PER_VERTEX * 20,
    .run = run,
    .verify = pipeline_verify,
};
