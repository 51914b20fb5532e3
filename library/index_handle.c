#include "library/index_handle.h"

#include "base/suggestion.h"

static const Param metric_entries[] = {
    {PARAM(IndexInput, metric, PARAM_CHOICE, STAGE_DATA), .choices = metric_names,
     .help = "The distance"},
};

const ParamTable metric_params = PARAM_TABLE(IndexInput, metric_entries);

static Status find_type(const char *name, const IndexType **type, Error *error) {
    Suggestion suggestion = {.given = name};
    for (size_t i = 0; (*type = index_types[i]); i++)
        if (suggestion_offer(&suggestion, (*type)->name))
            return STATUS_OK;
    suggestion_explain(&suggestion, "index type", error);
    return STATUS_BAD_INPUT;
}

Status handle_create(const char *type, anngrid_index **index, Error *error) {
    TRY(CALL_NEEDS(type, error));
    TRY(ALLOCATE(*index, 1, error));
    anngrid_index *made = *index;
    made->input.device = &made->device;
    TRY(find_type(type, &made->type, error));
    const size_t count = made->type->params.count;
    TRY(ALLOCATE(made->stored, metric_params.count + store_params.count + count, error));
    TRY(ALLOCATE(made->search_options, count + store_params.count + 1, error));
    made->params = memory_zeroed(made->type->params.struct_size, 1, error);
    return made->params ? STATUS_OK : STATUS_FAILED;
}

static void store_options(anngrid_index *index, const OptionList *options,
                          const OptionTarget *targets) {
    enum { EXACT_DIGITS = 17 };
    const char **search_option = index->search_options;
    for (; targets->table; targets++) {
        for (size_t i = 0; i < targets->table->count; i++) {
            const Param *param = &targets->table->params[i];
            if (param->stage == STAGE_SEARCH && !options_give(options, param->name))
                continue;
            char *text = index->stored[index->stored_count++].text;
            option_format(param, targets->params, EXACT_DIGITS, text, sizeof(StoredOption));
            if (param->stage == STAGE_SEARCH)
                *search_option++ = text;
        }
    }
}

Status handle_read_options(anngrid_index *index, const OptionList *options, OptionTarget own,
                           DataShape *shape, Error *error) {
    TRY(options_resolve(options,
                        OPTION_TARGETS(STORED_TARGETS(index), {&device_params, &index->placement},
                                       {&host_params, &index->host}, own),
                        shape, error));
    store_options(index, options, OPTION_TARGETS(STORED_TARGETS(index)));
    return STATUS_OK;
}

Status handle_open(anngrid_index *index, const DataShape *shape, Error *error) {
    TRY(index_check(index->type, index->params, shape, MODE_QUERY, error));
    return call_open_device(&index->placement, &index->host, &index->device, error);
}

Status handle_return(Status status, anngrid_index *made, anngrid_index **index) {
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
    vectors_destroy(&index->own_base);
    archive_close(&index->file);
    free(index->stored);
    free(index->search_options);
    free(index->params);
    free(index);
}

ParamTable search_params_of(ParamTable table) {
    for (; table.count > 0 && table.params->stage != STAGE_SEARCH; table.count--)
        table.params++;
    return table;
}
