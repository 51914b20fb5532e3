// The solver of another program: this suite's operations in docs/reference/protocol.md.
#include "harness/suites/graph/solver.h"

#include "analytics/communities/communities.h"
#include "analytics/pagerank/pagerank.h"
#include "analytics/spectral/spectral.h"
#include "harness/external/array.h"
#include "harness/external/method.h"
#include "harness/external/peer.h"

#include <float.h>
#include <math.h>
#include <string.h>

typedef struct {
    ExternalParams program;
    int algorithm;
    double damping, tolerance, resolution;
    WeightUse weights;
    size_t clusters, seed, source;
} ExternalGraphParams;

static Status check_adapter(const char *name, Error *error) {
    return external_check_adapter(
        name, (const char *const[]){"igraph", "networkit", "sklearn", NULL}, error);
}

// A program is asked what our algorithm of that name is.
#define ASKS(field)                                                                                \
    static bool asks_##field(const void *params) {                                                 \
        const int algorithm = ((const ExternalGraphParams *)params)->algorithm;                    \
        return param_find(algorithms[algorithm]->params, #field);                                  \
    }

ASKS(damping)
ASKS(tolerance)
ASKS(weights)
ASKS(resolution)
ASKS(clusters)
ASKS(seed)
ASKS(source)

enum { OWN_ENTRIES = 6 };

static const Param entries[] = {
    EXTERNAL_PARAMS(check_adapter, "igraph, networkit or sklearn"),
    {PARAM(ExternalGraphParams, algorithm, PARAM_CHOICE, STAGE_BUILD), .choices = algorithm_names,
     .required = true, .label = "", .help = "What the program computes"},
    {.name = "build",
     .type = PARAM_GROUP,
     .stage = STAGE_BUILD,
     .help = "The program's own parameters, each with a value, a list or a range"},
    {DAMPING_PARAM(ExternalGraphParams), .applies = asks_damping},
    {TOLERANCE_PARAM(ExternalGraphParams), .applies = asks_tolerance},
    {WEIGHTS_PARAM(ExternalGraphParams), .applies = asks_weights},
    {RESOLUTION_PARAM(ExternalGraphParams), .applies = asks_resolution},
    {CLUSTERS_PARAM(ExternalGraphParams), .applies = asks_clusters},
    {SEED_PARAM(ExternalGraphParams), .applies = asks_seed},
    {SOURCE_VERTEX_PARAM(ExternalGraphParams), .applies = asks_source},
};

const ParamTable external_graph_params = PARAM_TABLE(ExternalGraphParams, entries);
const ParamTable common_graph_params = {entries + OWN_ENTRIES, COUNT_OF(entries) - OWN_ENTRIES,
                                        sizeof(ExternalGraphParams)};

typedef struct {
    Peer peer;
    const Problem *problem;
    const cJSON *settings;
    SharedArray offsets, targets, weights, values;
} External;

static Status share_graph(const Csr *graph, External *external, Error *error) {
    TRY(shared_array_create(SHARED_INT64, graph->vertices + 1, 1, graph->offsets,
                            &external->offsets, error));
    TRY(shared_array_create(SHARED_INT32, graph->arcs, 1, graph->targets, &external->targets,
                            error));
    if (!graph->weights)
        return STATUS_OK;
    return shared_array_create(SHARED_FLOAT32, graph->arcs, 1, graph->weights, &external->weights,
                               error);
}

static Status open_solver(const Task *build, const Problem *problem, void **state, Error *error) {
    External *external = *state = must_allocate(1, sizeof *external);
    *external = (External){.problem = problem, .settings = build->settings};
    const Algorithm *algorithm = problem->algorithm;
    Csr graph = problem->device_graph.network.out, looped = {0};
    if (graph_weight_reading(algorithm, build->settings) == READ_NO_WEIGHTS)
        graph.weights = NULL;
    TRY(peer_open(graph_suite.name, build, problem->device_graph.device->threads, &external->peer,
                  error));
    Status status = algorithm->reads.loops && graph.loops ? csr_inline_loops(&graph, &looped, error)
                                                          : STATUS_OK;
    if (status == STATUS_OK)
        status = share_graph(looped.offsets ? &looped : &graph, external, error);
    csr_destroy(&looped);
    TRY(status);
    return shared_array_create(algorithm->values == VALUES_REAL ? SHARED_FLOAT64 : SHARED_INT32,
                               algorithm_count(algorithm, &problem->device_graph), 1, NULL,
                               &external->values, error);
}

static Status before_set_up(void *state, Error *error) {
    External *external = state;
    cJSON *fields = cJSON_CreateObject();
    cJSON_AddStringToObject(fields, "algorithm", external->problem->algorithm->name);
    cJSON_AddBoolToObject(fields, "directed", external->problem->device_graph.network.out.directed);
    cJSON_AddItemToObject(fields, "params", external_group(external->settings, "build"));
    shared_array_describe(&external->offsets, "offsets", false, fields);
    shared_array_describe(&external->targets, "targets", false, fields);
    if (external->weights.path)
        shared_array_describe(&external->weights, "weights", false, fields);
    return peer_call(&external->peer, "load", fields, error);
}

static Status set_up(void *state, Error *error) {
    return peer_call(&((External *)state)->peer, "build", NULL, error);
}

static Status before_solve(void *state, Error *error) {
    External *external = state;
    const Problem *problem = external->problem;
    cJSON *fields = cJSON_CreateObject(), *asked = cJSON_AddObjectToObject(fields, "question");
    for (size_t i = 0; i < common_graph_params.count; i++) {
        const Param *param = param_find(problem->algorithm->params, entries[OWN_ENTRIES + i].name);
        if (param && param->type != PARAM_CHOICE)
            cJSON_AddNumberToObject(asked, param->name, param_number(param, problem->params));
    }
    if (problem->algorithm == &pagerank_algorithm)
        json_set(asked, "tolerance", cJSON_CreateNumber(pagerank_most_change(problem->params)));
    return peer_call(&external->peer, "prepare", fields, error);
}

static Status solve(void *state, Error *error) {
    return peer_call(&((External *)state)->peer, "solve", NULL, error);
}

static size_t amount(const External *external, const char *name) {
    const double value = peer_amount(&external->peer, name);
    return value <= MAX_SEED ? (size_t)value : 0;
}

static Status collect(void *state, size_t samples, GraphAnswer *answer, Error *error) {
    (void)samples;
    External *external = state;
    TRY(algorithm_start_answer(external->problem->algorithm, external->values.rows, answer, error));
    TRY(shared_array_spoil(&external->values, error));
    cJSON *fields = cJSON_CreateObject();
    shared_array_describe(&external->values, "values", true, fields);
    TRY(peer_call(&external->peer, "collect", fields, error));
    answer->rounds = amount(external, "rounds");
    answer->bytes.host = amount(external, "bytes");
    // It may say that it sums distances in float32.
    const bool single = strcmp(json_text(external->peer.reply, "precision"), "float32") == 0;
    answer->epsilon = external->problem->algorithm != &sssp_algorithm ? 0
                      : single                                        ? FLT_EPSILON
                                                                      : DBL_EPSILON;
    return shared_array_read(&external->values, 0, answer->count,
                             answer->reals ? (void *)answer->reals : answer->wholes, error);
}

static const cJSON *environment(const void *state) {
    return ((const External *)state)->peer.environment;
}

static void close_solver(void *state) {
    External *external = state;
    peer_close(&external->peer);
    shared_array_destroy(&external->offsets);
    shared_array_destroy(&external->targets);
    shared_array_destroy(&external->weights);
    shared_array_destroy(&external->values);
    free(external);
}

const Solver external_solver = {
    .open = open_solver,
    .before_set_up = before_set_up,
    .set_up = set_up,
    .before_solve = before_solve,
    .solve = solve,
    .collect = collect,
    .environment = environment,
    .close = close_solver,
};
