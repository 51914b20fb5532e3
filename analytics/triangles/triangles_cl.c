#include "analytics/triangles/triangles.h"

#include "kernels/opencl/prefix.h"

static const ClProgram program = {.files =
                                      (const char *const[]){"sparse.cl", "triangles.cl", NULL}};

// Without targets, it counts each row's.
static Status orient(const DeviceGraph *device_graph, const ClCsr *oriented, Error *error) {
    return CL_LAUNCH(device_graph->device->opencl, &program, "triangles_orient", oriented->vertices,
                     error, cl_buffer(&device_graph->out.offsets),
                     cl_buffer(&device_graph->out.targets), cl_number(oriented->vertices),
                     cl_buffer(&oriented->offsets), cl_buffer(&oriented->targets));
}

Status triangles_on_opencl(const Job *job, Error *error) {
    const DeviceGraph *device_graph = job->device_graph;
    const size_t vertices = device_graph->out.vertices;
    ClCsr oriented = {vertices, .arcs = device_graph->out.arcs / 2};
    ClBuffer scratch, counts;
    TRY(workspace_buffer(job->workspace, (vertices + 1) * sizeof(uint64_t), &oriented.offsets,
                         error));
    TRY(workspace_buffer(job->workspace, cl_prefix_scratch_bytes(vertices), &scratch, error));
    TRY(orient(device_graph, &oriented, error));
    TRY(cl_prefix_sums(&oriented.offsets, vertices, &scratch, error));
    TRY(workspace_buffer(job->workspace, oriented.arcs * sizeof(uint32_t), &oriented.targets,
                         error));
    TRY(orient(device_graph, &oriented, error));

    TRY(workspace_filled(job->workspace, vertices * sizeof(uint64_t), 0, &counts, error));
    for (size_t first = 0; first < oriented.arcs; first += ARCS_A_SLICE) {
        const size_t last = min_size(first + ARCS_A_SLICE, oriented.arcs);
        TRY(CL_LAUNCH(device_graph->device->opencl, &program, "triangles_count",
                      device_graph_items(device_graph, last - first), error,
                      cl_buffer(&oriented.offsets), cl_buffer(&oriented.targets),
                      cl_number(vertices), cl_number(device_graph->span), cl_wide(first),
                      cl_wide(last), cl_buffer(&counts)));
    }
    uint64_t *found = NULL;
    TRY(WORKSPACE_ARRAY(job->workspace, found, vertices, error));
    TRY(cl_read(&counts, found, vertices * sizeof *found, error));
    for (size_t vertex = 0; vertex < vertices; vertex++)
        job->answer->reals[vertex] = (double)found[vertex];
    return STATUS_OK;
}
