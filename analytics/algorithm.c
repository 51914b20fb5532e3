// Checks, runs and verifies any graph algorithm through its descriptor.
#include "analytics/algorithm.h"

size_t algorithm_bytes(const Algorithm *algorithm, const void *params, const Csr *graph) {
    return graph->vertices * algorithm->vertex_bytes + graph->arcs * algorithm->arc_bytes +
           (algorithm->extra_bytes ? algorithm->extra_bytes(params, graph->vertices) : 0);
}

Status algorithm_check(const Algorithm *algorithm, const void *params, const Csr *graph,
                       bool on_opencl, Error *error) {
    if (algorithm->needs.undirected && graph->directed)
        return FAIL(error, STATUS_UNSUPPORTED,
                    "%s is for undirected graphs; set direction to undirected", algorithm->name);
    return algorithm->check && params ? algorithm->check(params, graph->vertices, on_opencl, error)
                                      : STATUS_OK;
}

Status algorithm_start_answer(const Algorithm *algorithm, size_t count, GraphAnswer *answer,
                              Error *error) {
    *answer = (GraphAnswer){.count = count};
    if (algorithm->values == VALUES_REAL)
        return ALLOCATE_ALIGNED(answer->reals, count, error);
    return ALLOCATE_ALIGNED(answer->integers, count, error);
}

Status algorithm_run(const Algorithm *algorithm, const DeviceGraph *graph, const void *params,
                     GraphAnswer *answer, Error *error) {
    TRY(algorithm_start_answer(algorithm, algorithm_count(algorithm, graph), answer, error));
    TRY(algorithm_check(algorithm, params, &graph->network.out, graph->device->opencl, error));
    if (device_count(graph->device) > 1 && !algorithm->needs.spreads)
        return FAIL(error, STATUS_UNSUPPORTED,
                    "%s cannot be spread over several devices; name one, such as opencl:0",
                    algorithm->name);
    Workspace workspace = {.opencl = graph->device->opencl};
    const Status status = algorithm->run(&(GraphJob){graph, params, &workspace, answer}, error);
    answer->bytes = workspace.bytes;
    answer->bytes.host += answer->count * (answer->reals ? sizeof(double) : sizeof(int32_t));
    workspace_destroy(&workspace);
    return status;
}

Status algorithm_verify(const Algorithm *algorithm, const DeviceGraph *graph, const void *params,
                        GraphAnswer *answer, Error *error) {
    Workspace workspace = {0};
    const Status status = algorithm->verify(&(GraphJob){graph, params, &workspace, answer}, error);
    workspace_destroy(&workspace);
    return status;
}

Status algorithm_run_verified(const Algorithm *algorithm, const DeviceGraph *graph,
                              const void *params, GraphAnswer *answer, Error *error) {
    TRY(algorithm_run(algorithm, graph, params, answer, error));
    return algorithm_verify(algorithm, graph, params, answer, error);
}

Status accept_vertex_name(const char *name, Error *error) {
    (void)name, (void)error;
    return STATUS_OK;
}

Status check_vertex(const char *name, size_t vertex, size_t vertices, Error *error) {
    if (vertex < vertices)
        return STATUS_OK;
    return FAIL(error, STATUS_UNSUPPORTED,
                "%s %zu is not among the graph's %zu vertices, which count from 0; lower it", name,
                vertex, vertices);
}
