#include "indices/proximity/graph_copies.h"

#include "kernels/device_group.h"

struct GraphCopy {
    ClSpace space;
    ClRows rows;
    GraphBuffers buffers;
};

static Status upload_buffers(Graph *graph, ClDevice *device, GraphBuffers *buffers, Error *error) {
    const Forest *forest = &graph->forest;
    TRY(edges_hand_over(device, &graph->edges, &buffers->edges, error));
    TRY(edges_hand_over(device, &graph->nearest, &buffers->nearest, error));
    TRY(cl_buffer_from(device, forest->splits, forest_split_bytes(forest), &buffers->splits,
                       error));
    TRY(cl_buffer_from(device, forest->orders, forest_order_bytes(forest), &buffers->orders,
                       error));
    return cl_buffer_from(device, graph->landmarks.nodes, graph->landmarks.count * sizeof(int32_t),
                          &buffers->landmarks, error);
}

static void destroy_buffers(GraphBuffers *buffers) {
    cl_buffer_destroy(&buffers->edges);
    cl_buffer_destroy(&buffers->nearest);
    cl_buffer_destroy(&buffers->splits);
    cl_buffer_destroy(&buffers->orders);
    cl_buffer_destroy(&buffers->landmarks);
}

void graph_unload(Graph *graph) {
    destroy_buffers(&graph->opencl);
    for (size_t i = 0; i < graph->copy_count; i++) {
        destroy_buffers(&graph->copies[i].buffers);
        cl_rows_destroy(&graph->copies[i].rows);
        cl_space_destroy(&graph->copies[i].space);
    }
    free(graph->copies);
    graph->copies = NULL;
    graph->copy_count = 0;
}

Status graph_upload(Graph *graph, Error *error) {
    ClDevice *device = graph->nodes->frame->device->opencl;
    if (!device)
        return STATUS_OK;
    graph_unload(graph);
    return upload_buffers(graph, device, &graph->opencl, error);
}

ResidentGraph graph_on_member(const Graph *graph, size_t member) {
    if (member == 0)
        return (ResidentGraph){&graph->nodes->frame->opencl, &graph->nodes->resident,
                               &graph->opencl};
    const GraphCopy *copy = &graph->copies[member - 1];
    return (ResidentGraph){&copy->space, &copy->rows, &copy->buffers};
}

// Every copy has the first member's shape, because the shapes round differently.
static Status copy_to_member(void *context, size_t member, Error *error) {
    if (member == 0)
        return STATUS_OK;
    Graph *graph = context;
    const Frame *frame = graph->nodes->frame;
    ClDevice *device = device_member(frame->device, member)->opencl;
    GraphCopy *copy = &graph->copies[member - 1];
    TRY(cl_space_create(device, frame->opencl.kernel, frame->opencl.shape, &frame->space,
                        &copy->space, error));
    TRY(vector_store_upload_copy(graph->nodes, &copy->space, &copy->rows, error));
    return upload_buffers(graph, device, &copy->buffers, error);
}

Status layer_copy_to_members(Layer *layer, Error *error) {
    const Device *device = layer->nodes.frame->device;
    const size_t count = device_count(device) - 1;
    for (; layer && count > 0; layer = layer->graph.upper) {
        TRY(ALLOCATE(layer->graph.copies, count, error));
        layer->graph.copy_count = count;
        TRY(device_run_members(device, copy_to_member, &layer->graph, error));
    }
    return STATUS_OK;
}
