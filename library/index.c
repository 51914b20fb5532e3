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

// Encoded rows are the handle's own, and take the place of a copy. The memory that is checked is
// that of an index of the kept rows, beside the caller's if those are different ones.
static Status keep_base(anngrid_index *index, bool copies, const DataShape *shape, Error *error) {
    IndexInput *input = &index->input, kept = *input;
    kept.base.element = codec_element(input->store.codes, input->base.element);
    const bool encodes = kept.base.element != input->base.element,
               owns = encodes || (copies && input->store.originals != ORIGINALS_NONE);
    TRY(index_check_memory(index->type, index->params, shape, &kept, false,
                           owns ? vectors_bytes(&input->base) : 0, error));
    if (!owns)
        return STATUS_OK;
    TRY(encodes
            ? codec_encode(input->store.codes, &input->base, input->metric, &index->own_base, error)
            : vectors_copy(&input->base, &index->own_base, error));
    input->base = vectors_borrow(&index->own_base);
    return STATUS_OK;
}

static Status build(const char *type, anngrid_typed_vectors base, const char *const *options,
                    anngrid_index **made, Error *error) {
    TRY(handle_create(type, made, error));
    anngrid_index *index = *made;
    TRY(call_vectors(base, "the base", 0, &index->input.base, error));
    DataShape shape = shape_of(index, 0, 1);
    BuildParams params = {0};
    TRY(handle_read_options(index, &(OptionList){.texts = options},
                            (OptionTarget){&build_params, &params}, &shape, error));
    TRY(handle_open(index, &shape, error));
    TRY(keep_base(index, params.vectors == VECTORS_COPY, &shape, error));
    TRY(index_build(index->type, index->params, &index->input, &index->built, error));
    if (index->input.store.originals == ORIGINALS_NONE) // the caller may free its rows
        index->input.base.values = index->built.input.base.values = NULL;
    return STATUS_OK;
}

anngrid_status anngrid_index_build_typed(const char *type, anngrid_typed_vectors base,
                                         const char *const *options, anngrid_index **index) {
    LibraryCall call;
    call_begin(&call);
    anngrid_index *made = NULL;
    Status status = CALL_NEEDS(index, &call.error);
    if (status == STATUS_OK)
        status = build(type, base, options, &made, &call.error);
    return call_end(&call, handle_return(status, made, index));
}

anngrid_status anngrid_index_build(const char *type, anngrid_vectors base,
                                   const char *const *options, anngrid_index **index) {
    return anngrid_index_build_typed(type, typed_as_float32(base), options, index);
}

// Each search has its own settings, since threads share the handle.
typedef struct {
    void *params; // the type's struct
    StoreParams store;
    size_t threads;
    bool given; // this call or the handle was given a search parameter
} SearchSettings;

static Status read_search_options(const anngrid_index *index, const char *const *texts,
                                  DataShape *shape, SearchSettings *settings, Error *error) {
    TRY(index_copy_params(index->type, index->params, &settings->params, error));
    const ParamTable search_params = search_params_of(index->type->params),
                     rerank_params = search_params_of(store_params),
                     thread_params = {param_find(&host_params, "threads"), 1, sizeof(HostParams)};
    const OptionList stored = {.texts = index->search_options};
    const OptionList options = {texts, .earlier = &stored};
    HostParams host = {0};
    settings->store = index->input.store;
    TRY(options_resolve(&options,
                        OPTION_TARGETS({&search_params, settings->params},
                                       {&rerank_params, &settings->store}, {&thread_params, &host}),
                        shape, error));
    settings->given = options_give_stage(&options, &search_params, STAGE_SEARCH);
    settings->threads = options_value(&options, "threads") ? host.threads : index->host.threads;
    return index_check(index->type, settings->params, shape, MODE_QUERY, error);
}

static Status search(LibraryCall *call, const anngrid_index *index, anngrid_vectors vectors,
                     const char *const *options, Neighbours found) {
    Error *error = &call->error;
    TRY(CALL_NEEDS(index, error));
    Matrix queries;
    TRY(call_matrix(vectors, "the queries", index->input.base.dim, &queries, error));
    TRY(check_k(found.k, MAX_K, error));
    DataShape shape = shape_of(index, queries.rows, found.k);
    SearchSettings settings = {0};
    float *unwanted_distances = NULL;
    Status status;
    TRY_OR_DONE(read_search_options(index, options, &shape, &settings, error));
    if (!found.distances) {
        TRY_OR_DONE(ALLOCATE(unwanted_distances, found.rows * found.k, error));
        found.distances = unwanted_distances;
    }
    call_use_device(call, &index->device, settings.threads);
    const SearchRequest request = {MODE_QUERY, queries, settings.params, settings.store.rerank};
    TRY_OR_DONE((settings.given ? index_search : search_until_full)(&index->built, &request, &found,
                                                                    &(uint64_t){0}, error));
done:
    free(settings.params);
    free(unwanted_distances);
    return status;
}

anngrid_status anngrid_index_search(const anngrid_index *index, anngrid_vectors queries, size_t k,
                                    const char *const *options, int32_t *ids, float *distances) {
    LibraryCall call;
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
