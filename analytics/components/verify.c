// Floods each component in turn: it must have one label, which no other has.
#include "analytics/components/components.h"

#include <string.h>

typedef struct {
    const int32_t *labels;
    bool *flooded, *used; // by vertex, and by label
    uint32_t *queue;
    size_t tail;
} Flood;

static Status spread(Flood *flood, const Csr *csr, uint32_t from, Error *error) {
    for (size_t arc = csr->offsets[from]; arc < csr->offsets[from + 1]; arc++) {
        const uint32_t to = csr->targets[arc];
        if (flood->flooded[to])
            continue;
        if (flood->labels[to] != flood->labels[from])
            return FAIL(error, STATUS_WRONG, "the neighbours %u and %u are in components %d and %d",
                        from, to, flood->labels[from], flood->labels[to]);
        flood->flooded[to] = true;
        flood->queue[flood->tail++] = to;
    }
    return STATUS_OK;
}

static Status flood_from(Flood *flood, const Network *network, size_t vertex, Error *error) {
    const int32_t label = flood->labels[vertex];
    if (label < 0 || (size_t)label >= network->out.vertices || flood->used[label])
        return FAIL(error, STATUS_WRONG,
                    "vertex %zu has the label %d, which is out of range or another component's",
                    vertex, label);
    flood->used[label] = flood->flooded[vertex] = true;
    flood->queue[0] = (uint32_t)vertex;
    flood->tail = 1;
    for (size_t head = 0; head < flood->tail; head++) {
        TRY(spread(flood, &network->out, flood->queue[head], error));
        if (network->out.directed)
            TRY(spread(flood, &network->in, flood->queue[head], error));
    }
    return STATUS_OK;
}

Status components_verify(const Job *job, Error *error) {
    const Network *network = &job->device_graph->network;
    const size_t vertices = network->out.vertices;
    Flood flood = {.labels = job->answer->wholes};
    TRY(WORKSPACE_ARRAY(job->workspace, flood.flooded, 2 * vertices, error));
    TRY(WORKSPACE_ARRAY(job->workspace, flood.queue, vertices, error));
    flood.used = flood.flooded + vertices;
    memset(flood.flooded, 0, 2 * vertices * sizeof *flood.flooded);
    size_t count = 0, largest = 0;
    for (size_t vertex = 0; vertex < vertices; vertex++) {
        if (flood.flooded[vertex])
            continue;
        TRY(flood_from(&flood, network, vertex, error));
        count++;
        largest = max_size(largest, flood.tail);
    }
    answer_cover(job->answer, &network->out, network->out.arcs);
    answer_note(job->answer, "components", (double)count);
    answer_note(job->answer, "largest_component", (double)largest);
    return STATUS_OK;
}
