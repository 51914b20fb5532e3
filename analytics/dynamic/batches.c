// The batches of updates. Unless the user gives them, they are generated from a seed. Most inserted
// edges choose their ends in proportion to degree, as in a growing graph. Half of the deletions are
// edges of the initial graph, and half are edges that the batch before inserted.
#include "analytics/dynamic/dynamic.h"

enum { UNIFORM_ONE_IN = 8 };

static bool has_user_batches(const DeviceGraph *graph) {
    return graph->inserted.ends || graph->deleted.ends;
}

size_t batches_count(const GraphJob *job) {
    return has_user_batches(job->graph) ? 2 : ((const DynamicParams *)job->params)->batches;
}

static void random_new_edge(const Csr *graph, Random random, uint32_t ends[2]) {
    for (size_t end = 0; end < 2; end++)
        ends[end] = graph->arcs == 0 || random_below(&random, UNIFORM_ONE_IN) == 0
                        ? (uint32_t)random_below(&random, graph->vertices)
                        : graph->targets[random_below(&random, graph->arcs)];
}

// An edge of the initial graph, at a vertex that is chosen as for a new edge. An isolated vertex
// gives a self-loop, which an update ignores.
static void random_existing_edge(const Csr *graph, Random random, uint32_t ends[2]) {
    random_new_edge(graph, random, ends);
    const size_t degree = csr_degree(graph, ends[1]);
    ends[0] = ends[1];
    if (degree > 0)
        ends[1] = csr_row(graph, ends[0])[random_below(&random, degree)];
}

VertexPairs batch_at(const GraphJob *job, size_t number, uint32_t *buffer) {
    const DeviceGraph *graph = job->graph;
    const DynamicParams *params = job->params;
    if (has_user_batches(graph))
        return batch_inserts(number) ? graph->inserted : graph->deleted;
    const uint64_t stream = random_stream(params->seed, "updates", 0).state;
#pragma omp parallel for if (params->batch_size > KIB)
    for (size_t i = 0; i < params->batch_size; i++) {
        const bool old = !batch_inserts(number) && i % 2;
        Random random = {
            .state = stream + (number - (!batch_inserts(number) && !old)) * params->batch_size + i};
        random.state = random_next(&random);
        (old ? random_existing_edge : random_new_edge)(&graph->network.out, random, buffer + 2 * i);
    }
    return (VertexPairs){buffer, params->batch_size};
}
