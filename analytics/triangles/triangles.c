// Counts exactly the triangles that each vertex belongs to.
//
// First each edge is directed towards its end of higher degree. That leaves no vertex with more
// than about √arcs outgoing arcs, however large the hubs are. Then, for each directed arc, the
// outgoing neighbours that its two ends share are counted. Each triangle is found once, from its
// corner of lowest degree, and is credited to all three corners. The price is a directed copy of
// the graph.
#include "analytics/triangles/triangles.h"

#include "analytics/jaccard/jaccard.h"

static Status run(const GraphJob *job, Error *error) {
    return (job->graph->device->opencl ? triangles_on_opencl : triangles_on_cpu)(job, error);
}

// Verifies the counts on the undirected graph. An edge's ends have one common neighbour for each
// triangle on that edge, and each of a vertex's triangles lies on two of its edges.
static Status verify(const GraphJob *job, Error *error) {
    const Csr *graph = &job->graph->network.out;
    GraphAnswer *answer = job->answer;
    uint32_t *common = NULL;
    TRY(count_common_neighbours(job, &(VertexPairs){0}, &common, error));
    uint64_t corners = 0;
    for (size_t vertex = 0; vertex < graph->vertices; vertex++) {
        uint64_t twice = 0;
        for (size_t arc = graph->offsets[vertex]; arc < graph->offsets[vertex + 1]; arc++)
            twice += common[arc];
        if (2 * answer->reals[vertex] != (double)twice)
            return FAIL(error, STATUS_WRONG,
                        "vertex %zu has %.17g triangles, and its common neighbours make %.17g",
                        vertex, answer->reals[vertex], (double)twice / 2);
        corners += twice / 2;
    }
    answer_set_sequential_work(answer, graph, graph->arcs);
    answer_set_stat(answer, "triangles", (double)corners / 3);
    return STATUS_OK;
}

const Algorithm triangles_algorithm = {
    .name = "triangles",
    .label = "Triangles",
    .help = "The exact number of triangles, in the whole graph and at each vertex.",
    .value_name = "triangles",
    .values = VALUES_REAL,
    .params = &no_params,
    .needs = {.undirected = true},
    .vertex_bytes = 64,
    .arc_bytes = 4,
    .run = run,
    .verify = verify,
};
