#include "library/index_handle.h"

#include <string.h>

static const Param metric_entries[] = {
    {PARAM(IndexInput, metric, PARAM_CHOICE, STAGE_DATA), .choices = metric_names,
     .help = "The distance"},
};

const ParamTable metric_params = PARAM_TABLE(IndexInput, metric_entries);

static Status find_type(const char *name, const IndexType **type, Error *error) {
    char names[256] = "";
    for (size_t i = 0; (*type = index_types[i]); i++) {
        if (strcmp((*type)->name, name) == 0)
            return STATUS_OK;
        const size_t length = strlen(names);
        snprintf(names + length, sizeof names - length, "%s%s", i ? ", " : "", (*type)->name);
    }
    return FAIL(error, STATUS_BAD_INPUT, "unknown index type \"%.200s\"; choose from %s", name,
                names);
}

Status handle_create(const char *type, anngrid_index **index, Error *error) {
    TRY(CALL_NEEDS(type, error));
    TRY(ALLOCATE(*index, 1, error));
    anngrid_index *made = *index;
    made->input.device = &made->device;
    TRY(find_type(type, &made->type, error));
    TRY(ALLOCATE(made->settings, 1 + made->type->params.count, error));
    made->params = memory_zeroed(made->type->params.struct_size, 1, error);
    return made->params ? STATUS_OK : STATUS_FAILED;
}

static void keep(anngrid_index *index, const Param *param, const void *params) {
    Setting *setting = &index->settings[index->setting_count++];
    const double number = param_number(param, params);
    if (param->type == PARAM_CHOICE)
        snprintf(setting->text, sizeof setting->text, "%s=%s", param->name,
                 param->choices[(size_t)number]);
    else
        snprintf(setting->text, sizeof setting->text, "%s=%.17g", param->name, number);
}

static bool is_given(const Param *param, const char *const *options) {
    const char *value = call_option(options, param->name);
    return value && strcmp(value, "auto") != 0;
}

static void keep_settings(anngrid_index *index, const char *const *options) {
    const ParamTable *table = &index->type->params;
    keep(index, metric_entries, &index->input);
    index->first_of_search = 1 + table->count - search_params_of(index->type).count;
    for (size_t i = 0; i < table->count; i++)
        if (table->params[i].stage != STAGE_SEARCH || is_given(&table->params[i], options))
            keep(index, &table->params[i], index->params);
}

Status handle_settle(anngrid_index *index, const char *const *options, const OptionTarget *own,
                     DataShape *shape, Error *error) {
    const OptionTarget targets[] = {{&metric_params, &index->input},
                                    {&index->type->params, index->params},
                                    {&device_params, &index->placement},
                                    {&host_params, &index->host},
                                    own ? *own : (OptionTarget){&no_params, NULL}};
    TRY(call_options(options, targets, COUNT_OF(targets), shape, error));
    keep_settings(index, options);
    return STATUS_OK;
}

Status handle_open(anngrid_index *index, const DataShape *shape, Error *error) {
    TRY(index_check(index->type, index->params, shape, MODE_QUERY, error));
    return call_open_device(&index->placement, &index->host, &index->device, error);
}

Status handle_deliver(Status status, anngrid_index *made, anngrid_index **index) {
    if (status != STATUS_OK)
        anngrid_index_free(made);
    if (index)
        *index = status == STATUS_OK ? made : NULL;
    return status;
}

void anngrid_index_free(anngrid_index *index) {
    if (!index)
        return;
    index_destroy(&index->built);
    device_close(&index->device);
    matrix_destroy(&index->own_base);
    free(index->settings);
    free(index->params);
    free(index);
}

ParamTable search_params_of(const IndexType *type) {
    ParamTable table = type->params;
    for (; table.count > 0 && table.params->stage != STAGE_SEARCH; table.count--)
        table.params++;
    return table;
}

bool search_is_given(const IndexType *type, const char *const *options) {
    const ParamTable table = search_params_of(type);
    for (size_t i = 0; i < table.count; i++)
        if (is_given(&table.params[i], options))
            return true;
    return false;
}

Status settings_before(const Setting *settings, size_t count, const char *const *options,
                       const char ***all, Error *error) {
    size_t option_count = 0;
    while (options && options[option_count])
        option_count++;
    TRY(ALLOCATE(*all, count + option_count + 1, error));
    for (size_t i = 0; i < count + option_count; i++)
        (*all)[i] = i < count ? settings[i].text : options[i - count];
    return STATUS_OK;
}

Status check_k(size_t k, size_t most, Error *error) {
    if (k < 1 || k > most)
        return FAIL(error, STATUS_BAD_INPUT, "k takes an integer from 1 to %zu, not %zu", most, k);
    return STATUS_OK;
}
