// Loading, repacking and taking a snapshot of a dynamic graph. All three copy every row to a new
// array, and differ only in where the rows go.
#include "analytics/dynamic/graph.h"

enum { SPARE_DIVISOR = 4 };

static size_t vertices_of(const DynamicGraph *graph) {
    return graph->initial->network.out.vertices;
}

// Creates the array `to`, and copies each row to its offset in `starts`.
static Status copy_rows(const DynamicGraph *graph, const Slots *from, const uint64_t *starts,
                        size_t capacity, Slots *to, Error *error) {
    TRY(graph->steps->create(graph->initial, capacity, to, error));
    RowEdit *edits = NULL;
    TRY(ALLOCATE_ALIGNED(edits, vertices_of(graph), error));
    size_t count = 0;
    for (size_t vertex = 0; vertex < vertices_of(graph); vertex++) {
        const DynamicRow row = graph->rows[vertex];
        if (row.degree > 0)
            edits[count++] = (RowEdit){row.start, starts[vertex], .degree = row.degree};
    }
    const Status status = count > 0 ? graph->steps->edit(graph->initial, from, to,
                                                         &(RowEdits){edits, .count = count}, error)
                                    : STATUS_OK;
    free(edits);
    return status;
}

static Status pack_from(DynamicGraph *graph, const Slots *from, size_t spare, Error *error) {
    uint64_t *starts = NULL;
    TRY(ALLOCATE_ALIGNED(starts, vertices_of(graph), error));
    pool_destroy(&graph->pool);
    for (size_t vertex = 0; vertex < vertices_of(graph); vertex++)
        starts[vertex] = pool_take(&graph->pool, graph->rows[vertex].order);
    const size_t capacity = graph->pool.end + spare + graph->pool.end / SPARE_DIVISOR;
    graph->most_slots = max_size(graph->most_slots, graph->slots.capacity + capacity);
    Slots packed = {0};
    const Status status = copy_rows(graph, from, starts, capacity, &packed, error);
    for (size_t vertex = 0; vertex < vertices_of(graph); vertex++)
        graph->rows[vertex].start = starts[vertex];
    free(starts);
    slots_destroy(&graph->slots);
    graph->slots = packed;
    return status;
}

Status dynamic_open(const DeviceGraph *initial, DynamicGraph *graph, Error *error) {
    const Csr *csr = &initial->network.out;
    *graph = (DynamicGraph){initial, .steps = initial->device->opencl ? &opencl_slots : &cpu_slots};
    TRY(ALLOCATE(graph->rows, csr->vertices, error));
    for (size_t vertex = 0; vertex < csr->vertices; vertex++) {
        const size_t degree = csr_degree(csr, vertex);
        graph->rows[vertex] =
            (DynamicRow){csr->offsets[vertex], (uint32_t)degree, block_order(degree)};
    }
    return pack_from(graph, &(Slots){csr->targets, initial->out.targets, csr->arcs}, 0, error);
}

void dynamic_close(DynamicGraph *graph) {
    slots_destroy(&graph->slots);
    pool_destroy(&graph->pool);
    free(graph->rows);
    free(graph->scratch);
    *graph = (DynamicGraph){0};
}

Status dynamic_repack(DynamicGraph *graph, size_t spare, Error *error) {
    return pack_from(graph, &graph->slots, spare, error);
}

Status dynamic_snapshot(const DynamicGraph *graph, Csr *csr, Error *error) {
    *csr = (Csr){vertices_of(graph), .directed = graph->initial->network.out.directed};
    TRY(ALLOCATE(csr->offsets, csr->vertices + 1, error));
    for (size_t vertex = 0; vertex < csr->vertices; vertex++)
        csr->offsets[vertex + 1] = csr->arcs += graph->rows[vertex].degree;
    Slots tight = {0};
    Status status;
    TRY_OR_DONE(copy_rows(graph, &graph->slots, csr->offsets, csr->arcs, &tight, error));
    SWAP(csr->targets, tight.values);
    if (tight.buffer.handle) {
        TRY_OR_DONE(ALLOCATE_ALIGNED(csr->targets, csr->arcs, error));
        TRY_OR_DONE(cl_read(&tight.buffer, csr->targets, csr->arcs * sizeof *csr->targets, error));
    }
done:
    slots_destroy(&tight);
    return status;
}
