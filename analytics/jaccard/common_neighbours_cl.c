// Counts common neighbours on OpenCL, with the kernels of jaccard.cl.
#include "analytics/jaccard/jaccard.h"

static const ClProgram program = {.files = (const char *const[]){"sparse.cl", "jaccard.cl", NULL}};

Status common_neighbours_on_opencl(const GraphJob *job, const VertexPairs *pairs, uint32_t *common,
                                   Error *error) {
    const DeviceGraph *graph = job->graph;
    const ClCsr *csr = &graph->out;
    const size_t count = pairs->ends ? pairs->count : csr->arcs;
    ClBuffer ends = {0}, counts;
    if (pairs->ends)
        TRY(workspace_upload(job->workspace, pairs->ends, 2 * count * sizeof *pairs->ends, &ends,
                             error));
    TRY(workspace_buffer(job->workspace, count * sizeof *common, &counts, error));
    for (size_t first = 0; first < count; first += ARCS_PER_LAUNCH) {
        const size_t last = min_size(first + ARCS_PER_LAUNCH, count);
        TRY(pairs->ends
                ? CL_LAUNCH(graph->device->opencl, &program, "common_of_pairs", last - first, error,
                            cl_buffer(&csr->offsets), cl_buffer(&csr->targets), cl_buffer(&ends),
                            cl_wide(first), cl_wide(last), cl_buffer(&counts))
                : CL_LAUNCH(graph->device->opencl, &program, "common_of_arcs",
                            device_graph_items(graph, last - first), error,
                            cl_buffer(&csr->offsets), cl_buffer(&csr->targets),
                            cl_number(csr->vertices), cl_number(graph->span), cl_wide(first),
                            cl_wide(last), cl_buffer(&counts)));
    }
    return cl_read(&counts, common, count * sizeof *common, error);
}
