// Triangle counting on OpenCL, with the kernels of triangles.cl.
#include "analytics/triangles/triangles.h"

#include "kernels/opencl/prefix.h"

static const ClProgram program = {.files =
                                      (const char *const[]){"sparse.cl", "triangles.cl", NULL}};

// Writes the directed graph's rows. If `oriented` has no targets yet, this only counts their arcs.
static Status orient(const DeviceGraph *graph, const ClCsr *oriented, Error *error) {
    return CL_LAUNCH(graph->device->opencl, &program, "triangles_orient", oriented->vertices, error,
                     cl_buffer(&graph->out.offsets), cl_buffer(&graph->out.targets),
                     cl_number(oriented->vertices), cl_buffer(&oriented->offsets),
                     cl_buffer(&oriented->targets));
}

Status triangles_on_opencl(const GraphJob *job, Error *error) {
    const DeviceGraph *graph = job->graph;
    const size_t vertices = graph->out.vertices;
    ClCsr oriented = {vertices, .arcs = graph->out.arcs / 2};
    ClBuffer scratch, counts;
    TRY(workspace_buffer(job->workspace, (vertices + 1) * sizeof(uint64_t), &oriented.offsets,
                         error));
    TRY(workspace_buffer(job->workspace, cl_prefix_scratch_bytes(vertices), &scratch, error));
    TRY(orient(graph, &oriented, error));
    TRY(cl_prefix_sums(&oriented.offsets, vertices, &scratch, error));
    TRY(workspace_buffer(job->workspace, oriented.arcs * sizeof(uint32_t), &oriented.targets,
                         error));
    TRY(orient(graph, &oriented, error));

    TRY(workspace_filled(job->workspace, vertices * sizeof(uint64_t), 0, &counts, error));
    for (size_t first = 0; first < oriented.arcs; first += ARCS_PER_LAUNCH) {
        const size_t last = min_size(first + ARCS_PER_LAUNCH, oriented.arcs);
        TRY(CL_LAUNCH(graph->device->opencl, &program, "triangles_count",
                      device_graph_items(graph, last - first), error, cl_buffer(&oriented.offsets),
                      cl_buffer(&oriented.targets), cl_number(vertices), cl_number(graph->span),
                      cl_wide(first), cl_wide(last), cl_buffer(&counts)));
    }
    uint64_t *found = NULL;
    TRY(WORKSPACE_ARRAY(job->workspace, found, vertices, error));
    TRY(cl_read(&counts, found, vertices * sizeof *found, error));
    for (size_t vertex = 0; vertex < vertices; vertex++)
        job->answer->reals[vertex] = (double)found[vertex];
    return STATUS_OK;
}
