// Verifies the levels of a breadth-first search. The source must have level 0. Every other vertex
// must have one more than the lowest level among its reached in-neighbours, or -1 if it has none.
#include "analytics/bfs/bfs.h"

static Status verify_vertex(const Network *network, const int32_t *levels, size_t vertex,
                            size_t source, Error *error) {
    int64_t expected = vertex == source ? 0 : -1;
    for (size_t arc = network->in.offsets[vertex]; arc < network->in.offsets[vertex + 1]; arc++) {
        const int64_t level = levels[network->in.targets[arc]];
        if (level >= 0 && (expected < 0 || level + 1 < expected))
            expected = level + 1;
    }
    if (levels[vertex] == expected)
        return STATUS_OK;
    return FAIL(error, STATUS_WRONG, "vertex %zu has level %d, and %s give it %lld", vertex,
                levels[vertex], vertex == source ? "the rules for a source" : "its neighbours",
                (long long)expected);
}

Status bfs_verify(const GraphJob *job, Error *error) {
    const Network *network = &job->graph->network;
    GraphAnswer *answer = job->answer;
    size_t reached = 0, arcs = 0;
    for (size_t vertex = 0; vertex < answer->count; vertex++) {
        TRY(verify_vertex(network, answer->integers, vertex,
                          ((const BfsParams *)job->params)->source, error));
        reached += answer->integers[vertex] >= 0;
        arcs += answer->integers[vertex] >= 0 ? csr_degree(&network->out, vertex) : 0;
    }
    answer_set_sequential_work(answer, &network->out, arcs);
    answer_set_stat(answer, "reached", (double)reached);
    return STATUS_OK;
}
