#include "analytics/device_graph.h"

// A GPU needs many short work-items to hide its memory latency. A CPU needs long ones, to spread
// the cost of each work-item's binary search and atomics.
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

Status device_graph_open(DeviceGraph *graph, GraphNeeds needs, Error *error) {
    graph->buffers = (Workspace){.opencl = graph->device->opencl};
    if (!graph->device->opencl)
        return STATUS_OK;
    graph->span = device_has_gpu_shape(graph->device) ? GPU_SPAN : CPU_SPAN;
    if (needs.generates_graph)
        return STATUS_OK;
    TRY(cl_csr_upload(&graph->buffers, &graph->network.out, needs.weights, &graph->out, error));
    graph->in = graph->out;
    if (!needs.arcs_in || !graph->network.out.directed)
        return STATUS_OK;
    return cl_csr_upload(&graph->buffers, &graph->network.in, false, &graph->in, error);
}

void device_graph_close(DeviceGraph *graph) {
    workspace_destroy(&graph->buffers);
}

size_t device_graph_bytes(const Csr *shape, bool weighted, GraphNeeds needs) {
    if (needs.generates_graph)
        return 0;
    const size_t out = csr_bytes_for(shape->vertices, shape->arcs, weighted && needs.weights);
    const bool both = needs.arcs_in && shape->directed;
    return out + (both ? csr_bytes_for(shape->vertices, shape->arcs, false) : 0);
}
