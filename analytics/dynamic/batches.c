// Most new edges join vertices in proportion to their degrees, as in a graph that grows. Half of
// the deletions are of the first graph's edges, and half of those that were just inserted.
#include "analytics/dynamic/dynamic.h"

enum { UNIFORM_ONE_IN = 8 };

static bool has_own(const DeviceGraph *device_graph) {
    return device_graph->inserted.ends || device_graph->deleted.ends;
}

size_t batches_count(const Job *job) {
    return has_own(job->device_graph) ? 2 : ((const DynamicParams *)job->params)->batches;
}

static void draw_new(const Csr *graph, Random random, uint32_t ends[2]) {
    for (size_t end = 0; end < 2; end++)
        ends[end] = graph->arcs == 0 || random_below(&random, UNIFORM_ONE_IN) == 0
                        ? (uint32_t)random_below(&random, graph->vertices)
                        : graph->targets[random_below(&random, graph->arcs)];
}

// Of a vertex that is drawn as for a new edge. A lone one gives a self-loop.
static void draw_old(const Csr *graph, Random random, uint32_t ends[2]) {
    draw_new(graph, random, ends);
    const size_t degree = csr_degree(graph, ends[1]);
    ends[0] = ends[1];
    if (degree > 0)
        ends[1] = csr_row(graph, ends[0])[random_below(&random, degree)];
}

Pairs batch_at(const Job *job, size_t number, uint32_t *room) {
    const DeviceGraph *device_graph = job->device_graph;
    const DynamicParams *params = job->params;
    if (has_own(device_graph))
        return batch_inserts(number) ? device_graph->inserted : device_graph->deleted;
    const uint64_t stream = random_stream(params->seed, "updates", 0).state;
#pragma omp parallel for if (params->batch_size > KIB)
    for (size_t i = 0; i < params->batch_size; i++) {
        const bool old = !batch_inserts(number) && i % 2;
        Random random = {
            .state = stream + (number - (!batch_inserts(number) && !old)) * params->batch_size + i};
        random.state = random_next(&random);
        (old ? draw_old : draw_new)(&device_graph->network.out, random, room + 2 * i);
    }
    return (Pairs){room, params->batch_size};
}
