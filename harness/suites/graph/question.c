// The parameters of an external method, and the algorithm that any method's settings ask for.
#include "harness/suites/graph/graph.h"

#include "analytics/communities/communities.h"
#include "analytics/pagerank/pagerank.h"
#include "analytics/spectral/spectral.h"
#include "harness/external/method.h"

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
        name, (const char *const[]){"igraph", "networkit", "sklearn", "torch", NULL}, error);
}

// A parameter applies to a program if our algorithm of the same name has it.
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
    EXTERNAL_PARAMS(check_adapter, "igraph, networkit, sklearn or torch"),
    {PARAM(ExternalGraphParams, algorithm, PARAM_CHOICE, STAGE_BUILD), .choices = algorithm_names,
     .required = true, .label = "", .help = "What the program computes"},
    EXTERNAL_BUILD_PARAM,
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

static const Algorithm *algorithm_named(const char *name) {
    const int place = name_index(algorithm_names, name);
    return place < 0 ? NULL : algorithms[place];
}

const Algorithm *graph_algorithm_of(const Kind *method, const cJSON *settings) {
    return method->descriptor ? method->descriptor
                              : algorithm_named(json_text(settings, "algorithm"));
}

const Algorithm *graph_algorithm_in(const cJSON *row) {
    return algorithm_named(row_is_external(row) ? json_text(json_get(row, "params"), "algorithm")
                                                : json_text(row, "type"));
}

WeightReading graph_weights_as(const Algorithm *algorithm, const char *weights) {
    if (algorithm->needs.weights)
        return READ_LENGTHS;
    return weights && strcmp(weights, "use") == 0 ? READ_STRENGTHS : READ_NO_WEIGHTS;
}

Status graph_find_vertex(const char *key, const char *name, const VertexNames *names,
                         size_t *vertex, Error *error) {
    *vertex = vertex_of_name(names, name);
    if (*vertex < names->count)
        return STATUS_OK;
    return FAIL(error, STATUS_UNSUPPORTED,
                "%s %.200s is not among the graph's %zu vertices; give one that is, such as %.200s",
                key, name, names->count, vertex_name(names, 0, &(IdText){0}));
}

Status graph_set_source(const Algorithm *algorithm, const char *name, const VertexNames *names,
                        void *params, Error *error) {
    size_t vertex = 0;
    const Status status = graph_find_vertex("source", name, names, &vertex, error);
    const bool first = status != STATUS_OK && strcmp(name, FIRST_VERTEX) == 0;
    param_store(param_find(algorithm->params, "source"),
                (ParamValue){.number = first ? 0 : (double)vertex}, params);
    return first ? STATUS_OK : status;
}

Status graph_params_from(const Algorithm *algorithm, const cJSON *settings,
                         const VertexNames *names, void **params, Error *error) {
    *params = settings_to_struct(settings, algorithm->params);
    const Param *source = param_find(algorithm->params, "source");
    const cJSON *given = json_get(settings, "source");
    if (!source || !given || cJSON_IsNull(given))
        return STATUS_OK;
    char *name = cJSON_IsString(given) ? formatted("%s", given->valuestring)
                                       : formatted("%.0f", given->valuedouble);
    const Status status = graph_set_source(algorithm, name, names, *params, error);
    free(name);
    return status;
}
