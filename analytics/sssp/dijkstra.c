// Dijkstra's algorithm, on one thread: repeatedly takes the nearest unsettled vertex, and relaxes
// its arcs. Each arc is relaxed once, which makes it the measure of the parallel variants' work.
// The queue is a 4-ary heap with no decrease-key: an improved vertex is pushed again, and its stale
// entry is skipped when it is popped.
#include "analytics/sssp/sssp.h"
#include "analytics/sssp/vertex_list.h"

#include <float.h>
#include <math.h>

enum { CHILDREN = 4 };

static void push(VertexList *heap, QueuedVertex item) {
    size_t place = heap->count++;
    while (place > 0 && item.distance < heap->items[(place - 1) / CHILDREN].distance) {
        heap->items[place] = heap->items[(place - 1) / CHILDREN];
        place = (place - 1) / CHILDREN;
    }
    heap->items[place] = item;
}

static QueuedVertex pop(VertexList *heap) {
    QueuedVertex *items = heap->items;
    const QueuedVertex top = items[0], last = items[--heap->count];
    size_t place = 0;
    for (size_t first = 1; first < heap->count; first = CHILDREN * place + 1) {
        size_t least = first;
        for (size_t child = first + 1; child < min_size(first + CHILDREN, heap->count); child++)
            least = items[child].distance < items[least].distance ? child : least;
        if (items[least].distance >= last.distance)
            break;
        items[place] = items[least];
        place = least;
    }
    items[place] = last;
    return top;
}

// Returns false if memory runs out.
static bool settle_all(const Csr *graph, uint32_t source, VertexList *heap, GraphAnswer *answer) {
    double *distances = answer->reals;
    if (!vertex_list_reserve(heap, 1))
        return false;
    push(heap, (QueuedVertex){distances[source] = 0, source});
    while (heap->count > 0) {
        const QueuedVertex from = pop(heap);
        if (from.distance > distances[from.vertex])
            continue;
        if (!vertex_list_reserve(heap, csr_degree(graph, from.vertex)))
            return false;
        answer->rounds++;
        answer->work += csr_degree(graph, from.vertex);
        const size_t end = graph->offsets[from.vertex + 1];
        for (size_t arc = graph->offsets[from.vertex]; arc < end; arc++) {
            const QueuedVertex to = {from.distance + csr_weight(graph, arc), graph->targets[arc]};
            if (to.distance < distances[to.vertex]) {
                distances[to.vertex] = to.distance;
                push(heap, to);
            }
        }
    }
    return true;
}

Status sssp_dijkstra(const GraphJob *job, Error *error) {
    GraphAnswer *answer = job->answer;
    answer->epsilon = DBL_EPSILON;
    for (size_t vertex = 0; vertex < answer->count; vertex++)
        answer->reals[vertex] = INFINITY;
    VertexList heap = {0};
    const bool settled =
        settle_all(&job->graph->network.out, (uint32_t)((const SsspParams *)job->params)->source,
                   &heap, answer);
    job->workspace->bytes.host += vertex_list_destroy(&heap);
    return settled ? STATUS_OK : vertex_list_failure(error);
}
