#include "harness/gate/gate.h"

// Each process takes few samples, since times vary more between processes than within one.
enum { USUAL_REPEATS = 3 };

// `from` has the names of rows if it is a cell's, and `to` gets those of configs.
static void copy_given(const cJSON *from, const ParamTable *table, cJSON *to) {
    for (const Param *param = table->params; param < table->params + table->count; param++) {
        const cJSON *value = json_get(from, param_row_name(param));
        if (value)
            json_set_copy(to, param->name, value);
    }
}

cJSON *config_excerpt(const Config *config, const Cell *const *cells, size_t count) {
    cJSON *excerpt = cJSON_CreateObject();
    cJSON_AddStringToObject(excerpt, "suite", config->suite->name);
    copy_given(config->document.root, &run_params, excerpt);
    copy_given(config->document.root, &host_params, excerpt);
    json_set(excerpt, "root", cJSON_CreateString(config->root));
    if (config->run->repeats == 0)
        json_set(excerpt, "repeats", cJSON_CreateNumber(USUAL_REPEATS));

    const Dataset *source = cells[0]->dataset;
    cJSON *dataset = cJSON_Duplicate(source->given, true);
    if (source->source.name)
        cJSON_AddStringToObject(dataset, "generator", source->source.name);
    cJSON_AddItemToArray(cJSON_AddArrayToObject(excerpt, "datasets"), dataset);

    cJSON *methods = cJSON_AddArrayToObject(excerpt, "methods");
    for (size_t i = 0; i < count; i++) {
        cJSON *method = cell_as_method(cells[i]);
        copy_given(cells[i]->given, config->suite->question_params, method);
        cJSON_AddItemToArray(methods, method);
    }
    return excerpt;
}
