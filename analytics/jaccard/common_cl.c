#include "analytics/jaccard/jaccard.h"

static const ClProgram program = {.files = (const char *const[]){"sparse.cl", "jaccard.cl", NULL}};

Status common_on_opencl(const Job *job, const Pairs *pairs, uint32_t *common, Error *error) {
    const DeviceGraph *device_graph = job->device_graph;
    const ClCsr *graph = &device_graph->out;
    const size_t count = pairs->ends ? pairs->count : graph->arcs;
    ClBuffer ends = {0}, counts;
    if (pairs->ends)
        TRY(workspace_upload(job->workspace, pairs->ends, 2 * count * sizeof *pairs->ends, &ends,
                             error));
    TRY(workspace_buffer(job->workspace, count * sizeof *common, &counts, error));
    for (size_t first = 0; first < count; first += ARCS_A_SLICE) {
        const size_t last = min_size(first + ARCS_A_SLICE, count);
        TRY(pairs->ends
                ? CL_LAUNCH(device_graph->device->opencl, &program, "common_of_pairs", last - first,
                            error, cl_buffer(&graph->offsets), cl_buffer(&graph->targets),
                            cl_buffer(&ends), cl_wide(first), cl_wide(last), cl_buffer(&counts))
                : CL_LAUNCH(device_graph->device->opencl, &program, "common_of_arcs",
                            device_graph_items(device_graph, last - first), error,
                            cl_buffer(&graph->offsets), cl_buffer(&graph->targets),
                            cl_number(graph->vertices), cl_number(device_graph->span),
                            cl_wide(first), cl_wide(last), cl_buffer(&counts)));
    }
    return cl_read(&counts, common, count * sizeof *common, error);
}
