// Building and searching an index.
#include "library/index_handle.h"

#include "indices/recall/effort.h"

typedef struct {
    enum { VECTORS_COPY, VECTORS_BORROW } vectors;
} BuildParams;

static const Param build_entries[] = {
    {PARAM(BuildParams, vectors, PARAM_CHOICE, STAGE_DATA),
     .choices = (const char *const[]){"copy", "borrow", NULL},
     .help = "Whether the index keeps a copy of the vectors, or reads the caller's"},
};

static const ParamTable build_params = PARAM_TABLE(BuildParams, build_entries);

static Status build(const char *type, anngrid_vectors base, const char *const *options,
                    anngrid_index **made, Error *error) {
    TRY(handle_create(type, made, error));
    anngrid_index *index = *made;
    Matrix rows;
    TRY(call_vectors(base, "the base", 0, &rows, error));
    index->input.base = vectors_of(&rows);
    DataShape shape = shape_of(index, 0, 1);
    BuildParams params = {0};
    TRY(handle_settle(index, options, &(OptionTarget){&build_params, &params}, &shape, error));
    TRY(handle_open(index, &shape, error));
    const bool copies = params.vectors == VECTORS_COPY;
    TRY(index_check_memory(index->type, index->params, &shape, &index->input, false,
                           copies ? matrix_bytes(&rows) : 0, error));
    if (copies) {
        TRY(matrix_copy(&rows, &index->own_base, error));
        index->input.base = vectors_of(&index->own_base);
    }
    return index_build(index->type, index->params, &index->input, &index->built, error);
}

anngrid_status anngrid_index_build(const char *type, anngrid_vectors base,
                                   const char *const *options, anngrid_index **index) {
    Call call;
    call_begin(&call);
    anngrid_index *made = NULL;
    Status status = CALL_NEEDS(index, &call.error);
    if (status == STATUS_OK)
        status = build(type, base, options, &made, &call.error);
    return call_end(&call, handle_deliver(status, made, index));
}

// What is one search's own, since threads share the handle.
typedef struct {
    void *params; // the type's struct
    size_t threads;
    bool given; // a search parameter was, to this call or to the handle
} SearchSettings;

static Status settle_search(const anngrid_index *index, const char *const *options,
                            DataShape *shape, SearchSettings *settings, Error *error) {
    TRY(index_copy_params(index->type, index->params, &settings->params, error));
    void *params = settings->params;
    const ParamTable search_params = search_params_of(index->type),
                     thread_params = {param_find(&host_params, "threads"), 1, sizeof(HostParams)};
    HostParams host = {0};
    const OptionTarget targets[] = {{&search_params, params}, {&thread_params, &host}};
    const char **all = NULL;
    TRY(settings_before(index->settings + index->first_of_search,
                        index->setting_count - index->first_of_search, options, &all, error));
    const Status status = call_options(all, targets, COUNT_OF(targets), shape, error);
    settings->given = search_is_given(index->type, all);
    free(all);
    TRY(status);
    settings->threads = call_option(options, "threads") ? host.threads : index->host.threads;
    return index_check(index->type, params, shape, MODE_QUERY, error);
}

static Status search(Call *call, const anngrid_index *index, anngrid_vectors vectors,
                     const char *const *options, Neighbours found) {
    Error *error = &call->error;
    TRY(CALL_NEEDS(index, error));
    Matrix queries;
    TRY(call_vectors(vectors, "the queries", index->input.base.dim, &queries, error));
    TRY(check_k(found.k, MAX_K, error));
    DataShape shape = shape_of(index, queries.rows, found.k);
    SearchSettings settings = {0};
    float *unwanted_distances = NULL;
    Status status;
    TRY_OR_DONE(settle_search(index, options, &shape, &settings, error));
    if (!found.distances) {
        TRY_OR_DONE(ALLOCATE(unwanted_distances, found.rows * found.k, error));
        found.distances = unwanted_distances;
    }
    call_use_device(call, &index->device, settings.threads);
    const SearchRequest request = {MODE_QUERY, queries, settings.params};
    TRY_OR_DONE((settings.given ? index_search : search_until_full)(&index->built, &request, &found,
                                                                    &(uint64_t){0}, error));
done:
    free(settings.params);
    free(unwanted_distances);
    return status;
}

anngrid_status anngrid_index_search(const anngrid_index *index, anngrid_vectors queries, size_t k,
                                    const char *const *options, int32_t *ids, float *distances) {
    Call call;
    call_begin(&call);
    Status status = queries.rows > 0 ? CALL_NEEDS(ids, &call.error) : STATUS_OK;
    if (status == STATUS_OK)
        status =
            search(&call, index, queries, options, (Neighbours){ids, distances, queries.rows, k});
    return call_end(&call, status);
}

size_t anngrid_index_rows(const anngrid_index *index) {
    return index ? index->input.base.rows : 0;
}

size_t anngrid_index_dim(const anngrid_index *index) {
    return index ? index->input.base.dim : 0;
}
