// A graph algorithm, with each combination of its choices and its other parameters' defaults.
#include "harness/selftest/checks.h"

#include "harness/suites/graph/graph.h"
#include "harness/support/text.h"

typedef struct {
    size_t scale, roads; // of RMAT, or else the vertices of a road network
    bool directed;
    bool asks;       // it is asked about the pairs below
    size_t clusters; // if set, only an algorithm that takes a count runs, with its default choices
} TestGraph;

// The first has enough vertices for prefix sums of two levels. The one with clusters has
// eigenvalues that are low enough for multigrid.
static const TestGraph test_graphs[] = {
    {.scale = 8, .directed = true},
    {.scale = 5},
    {.roads = 30, .asks = true},
    {.roads = 1},
    {.roads = 100, .clusters = 2},
    {.scale = 13, .directed = true},
    {.scale = 12},
    {.roads = 2000},
};

static uint32_t pairs[] = {0, 1, 2, 0, 3, 3, 4, 29, 11, 10, 20, 22};

enum { SMALL_GRAPHS = 5, SEED = 1 };

// Returns false when `combination` is past the last. Names the choices in `chosen`.
static bool choose(const ParamTable *table, size_t combination, const DataShape *shape,
                   void *params, Text *chosen) {
    for (const Param *param = table->params; param < table->params + table->count; param++) {
        ParamValue value = param_default(param, params, shape);
        size_t count = 0;
        while (param->choices && param->choices[count])
            count++;
        if (count > 0) {
            value.number = (double)(combination % count);
            text_add(chosen, ", %s", param->choices[combination % count]);
            combination /= count;
        }
        param_store(param, value, params);
    }
    return combination == 0;
}

// With `clusters`, it runs only the first combination, and asks for so many clusters.
static Status check_variants(const Algorithm *algorithm, const DeviceGraph *device_graph,
                             size_t clusters, size_t *variants, Error *error) {
    const Csr *graph = &device_graph->network.out;
    void *params = must_allocate(1, algorithm->params->struct_size);
    Status status = STATUS_OK;
    for (size_t i = 0, more = true; more && status == STATUS_OK && !(clusters && i > 0); i++) {
        Text what = {0};
        GraphAnswer answer = {0};
        text_add(&what, "on %zu vertices%s", graph->vertices, graph->directed ? ", directed" : "");
        more = choose(algorithm->params, i, &(DataShape){.n = graph->vertices}, params, &what);
        if (clusters) {
            param_store(param_find(algorithm->params, "clusters"),
                        (ParamValue){.number = (double)clusters}, params);
            text_add(&what, ", %zu clusters", clusters);
        }
        if (more && algorithm_check(algorithm, params, graph, device_graph->device->opencl,
                                    error) == STATUS_OK) {
            status = algorithm_run_verified(algorithm, device_graph, params, &answer, error);
            ++*variants;
        }
        if (status != STATUS_OK)
            error_prefix(error, "%s: ", what.bytes);
        answer_destroy(&answer);
        free(what.bytes);
    }
    free(params);
    return status;
}

static Status check_on_graph(const Algorithm *algorithm, const Device *device, TestGraph test_graph,
                             size_t *variants, Error *error) {
    const Rmat rmat = rmat_of(test_graph.scale, SEED);
    Csr out = {0}, in = {0};
    DeviceGraph device_graph = {device, .rmat = &rmat, .kmeans = graph_kmeans};
    if (test_graph.asks)
        device_graph.query_pairs = (VertexPairs){pairs, COUNT_OF(pairs) / 2};
    Status status;
    TRY_OR_DONE(test_graph.scale ? rmat_generator.generate(&(RmatParams){test_graph.scale, SEED},
                                                           test_graph.directed, &out, error)
                                 : road_generator.generate(&(RoadParams){test_graph.roads, SEED},
                                                           false, &out, error));
    TRY_OR_DONE(csr_reverse(&out, &in, error));
    device_graph.network = (Network){out, in};
    TRY_OR_DONE(device_graph_open(&device_graph, algorithm->needs, error));
    TRY_OR_DONE(check_variants(algorithm, &device_graph, test_graph.clusters, variants, error));
done:
    device_graph_close(&device_graph);
    csr_destroy(&out);
    csr_destroy(&in);
    return status;
}

Status check_algorithm(const Algorithm *algorithm, const Device *device, bool small,
                       size_t *variants, Error *error) {
    for (size_t i = 0; i < (small ? SMALL_GRAPHS : COUNT_OF(test_graphs)); i++)
        if ((!algorithm->needs.generates_graph || test_graphs[i].directed) &&
            (!test_graphs[i].clusters || param_find(algorithm->params, "clusters")))
            TRY(check_on_graph(algorithm, device, test_graphs[i], variants, error));
    return STATUS_OK;
}
