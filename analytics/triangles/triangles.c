#include "analytics/triangles/triangles.h"

#include "analytics/jaccard/jaccard.h"

static Status run(const Job *job, Error *error) {
    return (job->device_graph->device->opencl ? triangles_on_opencl : triangles_on_cpu)(job, error);
}

// With no orientation: the ends of an edge have a common neighbour for each triangle on it.
static Status verify(const Job *job, Error *error) {
    const Csr *graph = &job->device_graph->network.out;
    GraphAnswer *answer = job->answer;
    uint32_t *common = NULL;
    TRY(count_common(job, &(Pairs){0}, &common, error));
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
    answer_cover(answer, graph, graph->arcs);
    answer_note(answer, "triangles", (double)corners / 3);
    return STATUS_OK;
}

const Algorithm triangles_algorithm = {
    .name = "triangles",
    .label = "Triangles",
    .help = "The exact count of triangles, in all and at each vertex.",
    .value_name = "triangles",
    .values = VALUES_REAL,
    .params = &no_params,
    .reads = {.undirected = true},
    .vertex_bytes = 64,
    .arc_bytes = 4,
    .run = run,
    .verify = verify,
};
