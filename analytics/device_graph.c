#include "analytics/device_graph.h"

// A GPU needs many short work-items to hide its memory latency. A CPU needs long ones, to spread
// the cost of each work-item's binary search and atomics.
enum { GPU_SPAN = 8, CPU_SPAN = 256 };

// The most work-items that a GPU's compute unit runs at once.
enum { UNIT_ITEMS = 2048 };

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

// Uploads the rows from `first` up to `last`, as a graph of their own.
static Status upload_rows(Workspace *buffers, const Csr *csr, size_t first, size_t last,
                          bool with_arcs, bool with_weights, ClCsr *copy, Error *error) {
    const size_t start = csr->offsets[first];
    Csr rows = {last - first, with_arcs ? csr->offsets[last] - start : 0,
                .offsets = csr->offsets + first, .targets = csr->targets + start,
                .weights = csr->weights ? csr->weights + start : NULL};
    if (start == 0)
        return cl_csr_upload(buffers, &rows, with_weights, copy, error);
    TRY(ALLOCATE_ALIGNED(rows.offsets, rows.vertices + 1, error));
    for (size_t row = 0; row <= rows.vertices; row++)
        rows.offsets[row] = csr->offsets[first + row] - start;
    const Status status = cl_csr_upload(buffers, &rows, with_weights, copy, error);
    free(rows.offsets);
    return status;
}

static Status upload_range(DeviceGraph *graph, GraphNeeds needs, size_t first, size_t last,
                           Error *error) {
    const Network *network = &graph->network;
    const bool both = needs.arcs_in && network->out.directed;
    graph->buffers = (Workspace){.opencl = graph->device->opencl};
    graph->gpu_shape = device_has_gpu_shape(graph->device);
    graph->span = graph->gpu_shape ? GPU_SPAN : CPU_SPAN;
    graph->first = first;
    if (needs.generates_graph)
        return STATUS_OK;
    TRY(upload_rows(&graph->buffers, &network->out, first, last, !(both && needs.pulls_only),
                    needs.weights, &graph->out, error));
    graph->in = graph->out;
    if (both)
        TRY(upload_rows(&graph->buffers, &network->in, first, last, true, false, &graph->in,
                        error));
    return cl_wait(graph->device->opencl, error);
}

typedef struct {
    DeviceGraph *graph;
    GraphNeeds needs;
} Spread;

// The rows and arcs that the devices hold of the vertices before this one.
static size_t load_before(const Spread *spread, size_t vertex) {
    const Network *network = &spread->graph->network;
    const bool both = network->out.directed && !spread->needs.pulls_only;
    return vertex + network->in.offsets[vertex] + (both ? network->out.offsets[vertex] : 0);
}

static size_t range_start(const Spread *spread, size_t member) {
    const size_t vertices = spread->graph->network.out.vertices;
    const size_t share =
        device_share_start(spread->graph->device, member, load_before(spread, vertices));
    size_t low = 0, high = divide_up(vertices, SET_WORD);
    while (low < high) {
        const size_t middle = (low + high) / 2;
        if (load_before(spread, middle * SET_WORD) < share)
            low = middle + 1;
        else
            high = middle;
    }
    return min_size(low * SET_WORD, vertices);
}

static Status open_member(void *context, size_t member, Error *error) {
    const Spread *spread = context;
    DeviceGraph *own = &spread->graph->members[member];
    *own = (DeviceGraph){device_member(spread->graph->device, member),
                         .network = spread->graph->network};
    return upload_range(own, spread->needs, range_start(spread, member),
                        range_start(spread, member + 1), error);
}

Status device_graph_open(DeviceGraph *graph, GraphNeeds needs, Error *error) {
    const size_t count = device_count(graph->device);
    graph->buffers = (Workspace){0};
    if (!graph->device->opencl)
        return STATUS_OK;
    if (count > 1 && !needs.spreads)
        return STATUS_OK; // algorithm_run() refuses it, by the algorithm's name
    if (count == 1)
        return upload_range(graph, needs, 0, graph->network.out.vertices, error);
    TRY(ALLOCATE(graph->members, count, error));
    TRY(device_run_members(graph->device, open_member, &(Spread){graph, needs}, error));
    for (size_t member = 0; member < count; member++)
        graph->buffers.bytes.device += graph->members[member].buffers.bytes.device;
    return STATUS_OK;
}

void device_graph_close(DeviceGraph *graph) {
    for (size_t member = 0; graph->members && member < device_count(graph->device); member++)
        workspace_destroy(&graph->members[member].buffers);
    free(graph->members);
    graph->members = NULL;
    workspace_destroy(&graph->buffers);
}

size_t csr_row_of_arc(const Csr *csr, size_t arc) {
    size_t low = 0, high = csr->vertices;
    while (low < high) {
        const size_t middle = (low + high + 1) / 2;
        if (csr->offsets[middle] <= arc)
            low = middle;
        else
            high = middle - 1;
    }
    return low;
}

size_t device_graph_workers(const DeviceGraph *graph, size_t count) {
    if (!graph->gpu_shape)
        return device_graph_items(graph, count);
    return min_size(max_size(count, 1), cl_info(graph->device->opencl)->compute_units * UNIT_ITEMS);
}

size_t device_graph_bytes(const Csr *shape, bool weighted, GraphNeeds needs) {
    if (needs.generates_graph)
        return 0;
    const size_t out = csr_bytes_for(shape->vertices, shape->arcs, weighted && needs.weights);
    const bool both = needs.arcs_in && shape->directed;
    return out + (both ? csr_bytes_for(shape->vertices, shape->arcs, false) : 0);
}
