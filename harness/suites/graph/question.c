// From a method's settings to an algorithm and its parameters.
#include "harness/suites/graph/graph.h"

#include <string.h>

static const Algorithm *algorithm_named(const char *name) {
    const int place = name_index(algorithm_names, name);
    return place < 0 ? NULL : algorithms[place];
}

const Algorithm *graph_algorithm_of(const Kind *method, const cJSON *settings) {
    return is_external(method) ? algorithm_named(json_text(settings, "algorithm"))
                               : method->descriptor;
}

const Algorithm *graph_algorithm_in(const cJSON *row) {
    return algorithm_named(row_is_external(row) ? json_text(json_get(row, "params"), "algorithm")
                                                : json_text(row, "type"));
}

WeightReading graph_weight_reading(const Algorithm *algorithm, const cJSON *settings) {
    if (algorithm->reads.weights)
        return READ_LENGTHS;
    return strcmp(json_text(settings, "weights"), "use") == 0 ? READ_STRENGTHS : READ_NO_WEIGHTS;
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

Status graph_params_from(const Algorithm *algorithm, const cJSON *settings,
                         const VertexNames *names, void **params, Error *error) {
    *params = settings_to_struct(settings, algorithm->params);
    const Param *source = param_find(algorithm->params, "source");
    const cJSON *given = json_get(settings, "source");
    if (!source || !given || cJSON_IsNull(given))
        return STATUS_OK;
    char *name = cJSON_IsString(given) ? formatted("%s", given->valuestring)
                                       : formatted("%.0f", given->valuedouble);
    size_t vertex = 0;
    const Status status = graph_find_vertex(source->name, name, names, &vertex, error);
    const bool first = status != STATUS_OK && strcmp(name, FIRST_VERTEX) == 0;
    free(name);
    param_store(source, (ParamValue){.number = first ? 0 : (double)vertex}, *params);
    return first ? STATUS_OK : status;
}
