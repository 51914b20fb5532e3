// The pipeline's first three stages on OpenCL. The edges are an array of sources and an array of
// targets. A counting sort groups them by source, and after the filter by target.
#include "analytics/pipeline/pipeline.h"

#include "kernels/opencl/prefix.h"

static const ClProgram programs[] = SHAPED_PROGRAMS("pipeline.cl");

typedef struct {
    const DeviceGraph *graph;
    Workspace *workspace;
    size_t vertices, count;
    ClBuffer from, to, degrees, scratch;
    ClCsr sorted;
} Pipeline;

static Status generate(void *state, Error *error) {
    Pipeline *pipeline = state;
    const Rmat *rmat = pipeline->graph->rmat;
    const size_t bytes = pipeline->count * sizeof(uint32_t);
    TRY(workspace_buffer(pipeline->workspace, bytes, &pipeline->from, error));
    TRY(workspace_buffer(pipeline->workspace, bytes, &pipeline->to, error));
    return GRAPH_LAUNCH(pipeline->graph, programs, "pipeline_generate", pipeline->count, error,
                        cl_wide(rmat->stream), cl_number(rmat->scale), cl_number(RMAT_A),
                        cl_number(RMAT_B), cl_number(RMAT_C), cl_wide(pipeline->count),
                        cl_buffer(&pipeline->from), cl_buffer(&pipeline->to));
}

static Status count_ends(const Pipeline *pipeline, const ClBuffer *ends, Error *error) {
    TRY(cl_fill(&pipeline->degrees, 0, error));
    return GRAPH_LAUNCH(pipeline->graph, programs, "pipeline_count", pipeline->count, error,
                        cl_buffer(ends), cl_wide(pipeline->count), cl_buffer(&pipeline->degrees));
}

// Makes the offsets of rows whose lengths are `degrees`. If `highest` is given, the rows that the
// filter drops are left empty.
static Status lay_out(const Pipeline *pipeline, const ClBuffer *degrees, const ClBuffer *highest,
                      ClCsr *csr, Error *error) {
    *csr = (ClCsr){.vertices = pipeline->vertices};
    TRY(workspace_buffer(pipeline->workspace, (pipeline->vertices + 1) * sizeof(uint64_t),
                         &csr->offsets, error));
    TRY(GRAPH_LAUNCH(pipeline->graph, programs, "pipeline_size_rows", pipeline->vertices, error,
                     cl_buffer(degrees), cl_number(pipeline->vertices), cl_buffer(highest),
                     cl_buffer(&csr->offsets)));
    TRY(cl_prefix_sums(&csr->offsets, pipeline->vertices, &pipeline->scratch, error));
    uint64_t arcs = 0;
    TRY(cl_read(&pipeline->scratch, &arcs, sizeof arcs, error));
    csr->arcs = arcs;
    return STATUS_OK;
}

static Status sort(void *state, Error *error) {
    Pipeline *pipeline = state;
    Workspace *workspace = pipeline->workspace;
    ClCsr *sorted = &pipeline->sorted;
    TRY(workspace_buffer(workspace, pipeline->vertices * sizeof(uint32_t), &pipeline->degrees,
                         error));
    TRY(workspace_buffer(workspace, cl_prefix_scratch_bytes(pipeline->vertices), &pipeline->scratch,
                         error));
    TRY(count_ends(pipeline, &pipeline->from, error));
    TRY(lay_out(pipeline, &pipeline->degrees, NULL, sorted, error));
    TRY(workspace_buffer(workspace, pipeline->count * sizeof(uint32_t), &sorted->targets, error));
    return GRAPH_LAUNCH(pipeline->graph, programs, "pipeline_place", pipeline->count, error,
                        cl_buffer(&pipeline->from), cl_buffer(&pipeline->to),
                        cl_wide(pipeline->count), cl_buffer(&sorted->offsets),
                        cl_buffer(&pipeline->degrees), cl_buffer(&sorted->targets));
}

static Status filter(void *state, DeviceGraph *filtered, Error *error) {
    const Pipeline *pipeline = state;
    const DeviceGraph *graph = pipeline->graph;
    const ClCsr *sorted = &pipeline->sorted;
    ClBuffer highest, kept;
    TRY(workspace_filled(pipeline->workspace, sizeof(uint32_t), 0, &highest, error));
    TRY(workspace_filled(pipeline->workspace, pipeline->degrees.bytes, 0, &kept, error));
    TRY(count_ends(pipeline, &sorted->targets, error));
    TRY(GRAPH_LAUNCH(pipeline->graph, programs, "pipeline_find_highest",
                     device_graph_workers(graph, pipeline->vertices), error,
                     cl_buffer(&pipeline->degrees), cl_number(pipeline->vertices),
                     cl_buffer(&highest)));
    TRY(lay_out(pipeline, &pipeline->degrees, &highest, &filtered->in, error));
    filtered->in.targets = pipeline->from; // reuses a buffer that the sort has finished with
    filtered->network.in.arcs = filtered->in.arcs;
    TRY(GRAPH_LAUNCH(
        pipeline->graph, programs, "pipeline_reverse", device_graph_items(graph, pipeline->count),
        error, cl_buffer(&sorted->offsets), cl_buffer(&sorted->targets),
        cl_number(pipeline->vertices), cl_number(graph->span), cl_buffer(&filtered->in.offsets),
        cl_buffer(&pipeline->degrees), cl_buffer(&filtered->in.targets), cl_buffer(&kept)));
    return lay_out(pipeline, &kept, NULL, &filtered->out, error);
}

Status pipeline_on_opencl(const GraphJob *job, Error *error) {
    const DeviceGraph *graph = job->graph;
    Pipeline pipeline = {graph, job->workspace, rmat_vertices(graph->rmat),
                         .count = rmat_edges(graph->rmat)};
    return pipeline_run_stages(job, &(PipelineStages){generate, sort, filter}, &pipeline, error);
}
