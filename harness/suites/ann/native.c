// The driver of our own indices.
#include "harness/suites/ann/driver.h"

typedef struct {
    const IndexType *type;
    const IndexInput *input;
    void *params;
    Index index;
    const Search *search;
    uint64_t evaluations;
} Native;

static Status open_index(const Task *build, const IndexInput *input, void **state, Error *error) {
    (void)error;
    Native *native = *state = must_allocate(1, sizeof *native);
    *native = (Native){.type = build->method.descriptor,
                       .input = input,
                       .params = settings_to_struct(build->settings, build->method.params)};
    return STATUS_OK;
}

static Status before_build(void *state, Error *error) {
    (void)error;
    Native *native = state;
    index_destroy(&native->index);
    return STATUS_OK;
}

static Status build(void *state, Error *error) {
    Native *native = state;
    return index_build(native->type, native->params, native->input, &native->index, error);
}

static Status prepare(void *state, const Task *cell, const Search *search, Error *error) {
    (void)error;
    Native *native = state;
    native->search = search;
    settings_fill(cell->settings, cell->method.params, native->params);
    return STATUS_OK;
}

static Status before_search(void *state, Error *error) {
    (void)error;
    ((Native *)state)->evaluations = 0;
    return STATUS_OK;
}

static Status search(void *state, size_t first, size_t count, Error *error) {
    Native *native = state;
    const Vectors queries = vectors_slice(&native->search->queries, first, count);
    Neighbours found = neighbours_slice(native->search->found, first, count);
    // A sample of the points is searched for as any queries are.
    const Mode mode = count < native->input->base.rows ? MODE_QUERY : native->search->mode;
    return index_search(&native->index,
                        &(SearchRequest){mode, vectors_matrix(&queries), native->params}, &found,
                        &native->evaluations, error);
}

static Status collect(void *state, Account *account, cJSON *result, Error *error) {
    (void)result, (void)error;
    const Native *native = state;
    const Footprint footprint = index_footprint(&native->index);
    *account = (Account){(double)(footprint.host + footprint.device), (double)footprint.device,
                         (double)native->evaluations / (double)native->search->queries.rows};
    return STATUS_OK;
}

static void close_index(void *state) {
    Native *native = state;
    index_destroy(&native->index);
    free(native->params);
    free(native);
}

const Driver native_driver = {
    .open = open_index,
    .before_build = before_build,
    .build = build,
    .prepare = prepare,
    .before_search = before_search,
    .search = search,
    .collect = collect,
    .close = close_index,
};
