// From a method's settings to an algorithm and its parameters.
#include "harness/suites/graph/graph.h"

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

Status graph_find_vertex(const char *name, const uint64_t *ids, size_t vertices, size_t *vertex,
                         Error *error) {
    if (!ids)
        return check_vertex(name, *vertex, vertices, error);
    const size_t found = vertex_of_id(ids, vertices, *vertex);
    if (found < vertices) {
        *vertex = found;
        return STATUS_OK;
    }
    return FAIL(error, STATUS_UNSUPPORTED,
                "%s %zu is not among the file's ids; give one that is, such as %llu", name, *vertex,
                (unsigned long long)ids[0]);
}

Status graph_params_from(const Algorithm *algorithm, const cJSON *settings, const uint64_t *ids,
                         size_t vertices, void **params, Error *error) {
    *params = settings_to_struct(settings, algorithm->params);
    const Param *source = param_find(algorithm->params, "source");
    if (!source)
        return STATUS_OK;
    size_t vertex = (size_t)param_number(source, *params);
    TRY(graph_find_vertex(source->name, ids, vertices, &vertex, error));
    param_store(source, (ParamValue){.number = (double)vertex}, *params);
    return STATUS_OK;
}
