// Verifies components by a sequential breadth-first traversal of each. All the vertices that one
// traversal reaches must have the same label, which no other component has.
#include "analytics/components/components.h"

#include <string.h>

typedef struct {
    const int32_t *labels;
    bool *visited, *used; // by vertex, and by label
    uint32_t *queue;
    size_t tail;
} Traversal;

static Status visit_neighbours(Traversal *traversal, const Csr *csr, uint32_t from, Error *error) {
    for (size_t arc = csr->offsets[from]; arc < csr->offsets[from + 1]; arc++) {
        const uint32_t to = csr->targets[arc];
        if (traversal->visited[to])
            continue;
        if (traversal->labels[to] != traversal->labels[from])
            return FAIL(error, STATUS_WRONG, "the neighbours %u and %u are in components %d and %d",
                        from, to, traversal->labels[from], traversal->labels[to]);
        traversal->visited[to] = true;
        traversal->queue[traversal->tail++] = to;
    }
    return STATUS_OK;
}

static Status traverse_from(Traversal *traversal, const Network *network, size_t vertex,
                            Error *error) {
    const int32_t label = traversal->labels[vertex];
    if (label < 0 || (size_t)label >= network->out.vertices || traversal->used[label])
        return FAIL(error, STATUS_WRONG,
                    "vertex %zu has the label %d, which is out of range or another component's",
                    vertex, label);
    traversal->used[label] = traversal->visited[vertex] = true;
    traversal->queue[0] = (uint32_t)vertex;
    traversal->tail = 1;
    for (size_t head = 0; head < traversal->tail; head++) {
        TRY(visit_neighbours(traversal, &network->out, traversal->queue[head], error));
        if (network->out.directed)
            TRY(visit_neighbours(traversal, &network->in, traversal->queue[head], error));
    }
    return STATUS_OK;
}

Status components_verify(const GraphJob *job, Error *error) {
    const Network *network = &job->graph->network;
    const size_t vertices = network->out.vertices;
    Traversal traversal = {.labels = job->answer->integers};
    TRY(WORKSPACE_ARRAY(job->workspace, traversal.visited, 2 * vertices, error));
    TRY(WORKSPACE_ARRAY(job->workspace, traversal.queue, vertices, error));
    traversal.used = traversal.visited + vertices;
    memset(traversal.visited, 0, 2 * vertices * sizeof *traversal.visited);
    size_t count = 0, largest = 0;
    for (size_t vertex = 0; vertex < vertices; vertex++) {
        if (traversal.visited[vertex])
            continue;
        TRY(traverse_from(&traversal, network, vertex, error));
        count++;
        largest = max_size(largest, traversal.tail);
    }
    answer_set_sequential_work(job->answer, &network->out, network->out.arcs);
    answer_set_stat(job->answer, "components", (double)count);
    answer_set_stat(job->answer, "largest_component", (double)largest);
    return STATUS_OK;
}
