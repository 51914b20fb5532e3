#include "analytics/device_graph.h"

// A GPU hides its waits behind many work-items; a CPU wants a long loop for each search and atomic.
enum { GPU_SPAN = 8, CPU_SPAN = 256 };

Status cl_csr_upload(Workspace *buffers, const Csr *csr, bool with_weights, ClCsr *copy,
                     Error *error) {
    *copy = (ClCsr){.vertices = csr->vertices, .arcs = csr->arcs};
    TRY(workspace_upload(buffers, csr->offsets, (csr->vertices + 1) * sizeof *csr->offsets,
                         &copy->offsets, error));
    TRY(workspace_upload(buffers, csr->targets, csr->arcs * sizeof *csr->targets, &copy->targets,
                         error));
    if (!with_weights || !csr->weights)
        return STATUS_OK;
    return workspace_upload(buffers, csr->weights, csr->arcs * sizeof *csr->weights, &copy->weights,
                            error);
}

Status device_graph_open(DeviceGraph *device_graph, Reads reads, Error *error) {
    device_graph->buffers = (Workspace){.opencl = device_graph->device->opencl};
    if (!device_graph->device->opencl)
        return STATUS_OK;
    device_graph->span = device_has_gpu_shape(device_graph->device) ? GPU_SPAN : CPU_SPAN;
    if (reads.recipe)
        return STATUS_OK;
    TRY(cl_csr_upload(&device_graph->buffers, &device_graph->network.out, reads.weights,
                      &device_graph->out, error));
    device_graph->in = device_graph->out;
    if (!reads.arcs_in || !device_graph->network.out.directed)
        return STATUS_OK;
    return cl_csr_upload(&device_graph->buffers, &device_graph->network.in, false,
                         &device_graph->in, error);
}

void device_graph_close(DeviceGraph *device_graph) {
    workspace_destroy(&device_graph->buffers);
}

size_t device_graph_bytes(const Csr *shape, bool weighted, Reads reads) {
    if (reads.recipe)
        return 0;
    const size_t out = csr_bytes_for(shape->vertices, shape->arcs, weighted && reads.weights);
    const bool both = reads.arcs_in && shape->directed;
    return out + (both ? csr_bytes_for(shape->vertices, shape->arcs, false) : 0);
}
