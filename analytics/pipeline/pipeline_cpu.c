// The pipeline's first three stages on the CPU. Each edge is a 64-bit word, and is radix sorted by
// the end in its high half: first its source, and in the filter its target.
#include "analytics/pipeline/pipeline.h"

#include "base/prefix_sums.h"
#include "base/radix.h"

enum { HALF = 32, CHUNK = 4096 };

typedef struct {
    const Rmat *rmat;
    Workspace *workspace;
    size_t vertices, count;
    uint64_t *edges, *spare;
} Pipeline;

static Status generate(void *state, Error *error) {
    Pipeline *pipeline = state;
    TRY(WORKSPACE_ARRAY(pipeline->workspace, pipeline->edges, pipeline->count, error));
    const Rmat rmat = *pipeline->rmat;
#pragma omp parallel for
    for (size_t edge = 0; edge < pipeline->count; edge++) {
        const Arc arc = rmat_edge(&rmat, edge);
        pipeline->edges[edge] = (uint64_t)arc.from << HALF | arc.to;
    }
    return STATUS_OK;
}

static Status sort_edges(const Pipeline *pipeline, Error *error) {
    return radix_sort_parallel(pipeline->edges, pipeline->spare, pipeline->count, HALF,
                               HALF + pipeline->rmat->scale, error);
}

static Status sort(void *state, Error *error) {
    Pipeline *pipeline = state;
    TRY(WORKSPACE_ARRAY(pipeline->workspace, pipeline->spare, pipeline->count, error));
    return sort_edges(pipeline, error);
}

// Finds where each vertex's edges start in the sorted list.
static Status find_rows(const Pipeline *pipeline, uint64_t **offsets, Error *error) {
    TRY(WORKSPACE_ARRAY(pipeline->workspace, *offsets, pipeline->vertices + 1, error));
#pragma omp parallel for
    for (size_t edge = 0; edge <= pipeline->count; edge++) {
        const size_t last =
            edge < pipeline->count ? pipeline->edges[edge] >> HALF : pipeline->vertices;
        for (size_t row = edge ? (pipeline->edges[edge - 1] >> HALF) + 1 : 0; row <= last; row++)
            (*offsets)[row] = edge;
    }
    return STATUS_OK;
}

// Makes the offsets of the incoming arcs that pass the filter, and subtracts the dropped edges from
// the offsets of the outgoing arcs.
static Status drop_rows(const Pipeline *pipeline, const uint64_t *starts, Network *network,
                        Error *error) {
    uint64_t *in = NULL, *out = network->out.offsets, highest = 0;
    TRY(WORKSPACE_ARRAY(pipeline->workspace, in, pipeline->vertices + 1, error));
    for (size_t row = 0; row < pipeline->vertices; row++)
        highest = max_size(highest, starts[row + 1] - starts[row]);
    for (size_t row = pipeline->vertices; row > 0; row--)
        out[row] -= out[row - 1];
    in[0] = 0;
    for (size_t row = 0; row < pipeline->vertices; row++) {
        const size_t degree = starts[row + 1] - starts[row];
        const bool dropped = degree == 1 || degree == highest;
        in[row + 1] = in[row] + (dropped ? 0 : degree);
        for (size_t edge = starts[row]; dropped && edge < starts[row + 1]; edge++)
            out[(uint32_t)pipeline->edges[edge] + 1]--;
    }
    prefix_sums(out, pipeline->vertices + 1, out);
    network->in = (Csr){pipeline->vertices, in[pipeline->vertices], true, .offsets = in};
    return STATUS_OK;
}

static Status filter(void *state, DeviceGraph *filtered, Error *error) {
    const Pipeline *pipeline = state;
    Network *network = &filtered->network;
    network->out.vertices = pipeline->vertices;
    TRY(find_rows(pipeline, &network->out.offsets, error));
#pragma omp parallel for
    for (size_t edge = 0; edge < pipeline->count; edge++)
        pipeline->edges[edge] = pipeline->edges[edge] << HALF | pipeline->edges[edge] >> HALF;
    TRY(sort_edges(pipeline, error));
    uint64_t *starts = NULL;
    TRY(find_rows(pipeline, &starts, error));
    TRY(drop_rows(pipeline, starts, network, error));
    Csr *in = &network->in;
    TRY(WORKSPACE_ARRAY(pipeline->workspace, in->targets, in->arcs, error));
#pragma omp parallel for schedule(dynamic, CHUNK)
    for (size_t row = 0; row < in->vertices; row++)
        for (size_t i = 0; i < csr_degree(in, row); i++)
            in->targets[in->offsets[row] + i] = (uint32_t)pipeline->edges[starts[row] + i];
    return STATUS_OK;
}

Status pipeline_on_cpu(const GraphJob *job, Error *error) {
    const Rmat *rmat = job->graph->rmat;
    Pipeline pipeline = {rmat, job->workspace, rmat_vertices(rmat), .count = rmat_edges(rmat)};
    return pipeline_run_stages(job, &(PipelineStages){generate, sort, filter}, &pipeline, error);
}
