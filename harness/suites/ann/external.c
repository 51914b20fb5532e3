// The driver of an index in another program: this suite's operations in docs/reference/protocol.md.
// The program gets copies, so it can neither change what it is scored on nor see the truth.
#include "harness/suites/ann/driver.h"

#include "harness/external/array.h"
#include "harness/external/method.h"
#include "harness/external/peer.h"

#include <inttypes.h>
#include <math.h>

typedef struct {
    Peer peer;
    const IndexInput *input;
    const cJSON *build_settings;
    SharedArray base, queries, ids;
    const Search *search;
    bool extracts;   // it has declared that mode
    size_t searched; // queries, since `prepare`
} External;

static Status open_index(const Task *build, const IndexInput *input, void **state, Error *error) {
    External *external = *state = must_allocate(1, sizeof *external);
    *external = (External){.input = input, .build_settings = build->settings};
    TRY(peer_open(ann_suite.name, build, input->device->threads, &external->peer, error));
    external->extracts = json_lists(external->peer.reply, "modes", "extract");
    return shared_array_of_vectors(&input->base, &external->base, error);
}

static Status before_build(void *state, Error *error) {
    External *external = state;
    cJSON *fields = cJSON_CreateObject();
    cJSON_AddStringToObject(fields, "metric", metric_names[external->input->metric]);
    cJSON_AddItemToObject(fields, "params", external_group(external->build_settings, "build"));
    shared_array_describe(&external->base, "base", false, fields);
    return peer_call(&external->peer, "load", fields, error);
}

static Status build(void *state, Error *error) {
    return peer_call(&((External *)state)->peer, "build", NULL, error);
}

static Status prepare(void *state, const Task *cell, const Search *search, Error *error) {
    External *external = state;
    // A program that ignored the mode would search, and pass for having stored a perfect graph.
    if (ann_question(cell->settings).modes == MODE_EXTRACT && !external->extracts)
        return FAIL(error, STATUS_UNSUPPORTED,
                    "%.100s has no graph to extract; use the mode self, or if it has one, list "
                    "\"extract\" under \"modes\" in its reply to \"hello\"",
                    external->peer.name);
    external->search = search;
    external->searched = 0;
    const Vectors *queries = &search->queries;
    const bool is_base = queries->values == external->input->base.values;
    if (!is_base)
        TRY(shared_array_of_vectors(queries, &external->queries, error));
    TRY(shared_array_create(SHARED_INT64, queries->rows, search->found->k, NULL, &external->ids,
                            error));
    cJSON *fields = cJSON_CreateObject();
    cJSON_AddStringToObject(fields, "mode", json_text(cell->settings, "mode"));
    json_add_size(fields, "k", search->found->k);
    cJSON_AddItemToObject(fields, "params", external_group(cell->settings, "search"));
    shared_array_describe(is_base ? &external->base : &external->queries, "queries", false, fields);
    shared_array_describe(&external->ids, "ids", true, fields);
    return peer_call(&external->peer, "prepare", fields, error);
}

static Status before_search(void *state, Error *error) {
    return shared_array_spoil(&((External *)state)->ids, error);
}

static Status search(void *state, size_t first, size_t count, Error *error) {
    External *external = state;
    external->searched += count;
    cJSON *fields = cJSON_CreateObject();
    json_add_size(fields, "first", first);
    json_add_size(fields, "count", count);
    return peer_call(&external->peer, "search", fields, error);
}

static Status refuse_id(const External *external, size_t place, int64_t id, Error *error) {
    const size_t query = place / external->search->found->k;
    if (id == SPOILED_INT64)
        return FAIL(error, STATUS_WRONG,
                    "an id of query %zu was never written; write -1 where there is no neighbour",
                    query);
    return FAIL(error, STATUS_WRONG, "query %zu got the id %" PRId64 ", and there are %zu points",
                query, id, external->input->base.rows);
}

// Ids are checked before they are narrowed. One that is no point's counts as missing.
static Status read_ids(const External *external, Error *error) {
    const Neighbours *found = external->search->found;
    const size_t total = found->rows * found->k;
    Status status = STATUS_OK;
    int64_t ids[4 * KIB];
    for (size_t first = 0; first < total; first += COUNT_OF(ids)) {
        const size_t count = min_size(COUNT_OF(ids), total - first);
        TRY(shared_array_read(&external->ids, first, count, ids, error));
        for (size_t i = 0; i < count; i++) {
            const bool valid =
                ids[i] >= NO_NEIGHBOUR && ids[i] < (int64_t)external->input->base.rows;
            found->ids[first + i] = valid ? (int32_t)ids[i] : NO_NEIGHBOUR;
            if (!valid && status == STATUS_OK)
                status = refuse_id(external, first + i, ids[i], error);
        }
    }
    return status;
}

// The ids are read first: whatever comes after the last search was answered is too late.
static Status collect(void *state, Account *account, cJSON *result, Error *error) {
    External *external = state;
    const Status verdict = read_ids(external, error);
    if (verdict == STATUS_FAILED)
        return verdict;
    Error failure;
    if (peer_call(&external->peer, "describe", NULL, &failure) == STATUS_FAILED)
        return FAIL(error, STATUS_FAILED, "%s", failure.message);
    *account =
        (Account){peer_amount(&external->peer, "size_bytes"), NAN,
                  peer_amount(&external->peer, "distance_evals") / (double)external->searched};
    json_set(result, "environment", cJSON_Duplicate(external->peer.environment, true));
    return verdict;
}

static void close_index(void *state) {
    External *external = state;
    peer_close(&external->peer);
    shared_array_destroy(&external->base);
    shared_array_destroy(&external->queries);
    shared_array_destroy(&external->ids);
    free(external);
}

const Driver external_driver = {
    .ids_only = true,
    .open = open_index,
    .before_build = before_build,
    .build = build,
    .prepare = prepare,
    .before_search = before_search,
    .search = search,
    .collect = collect,
    .close = close_index,
};

// The program's copy of the data, and an index of that size again.
static IndexMemory memory(const void *params, const MemoryRequest *request) {
    (void)params;
    const size_t row = request->setup.dim * sizeof(float), index = 2 * request->n * row;
    const size_t query = (request->self ? 0 : row) + request->k * sizeof(int64_t);
    return (IndexMemory){index, index + request->queries * query};
}

const IndexType external_index = {
    .name = EXTERNAL_TYPE,
    .label = EXTERNAL_TYPE,
    .help = "An index in another program, which the config has anngrid run.",
    .memory = memory,
};

static Status check_adapter(const char *name, Error *error) {
    return external_check_adapter(
        name, (const char *const[]){"faiss", "hnswlib", "pynndescent", NULL}, error);
}

static const Param entries[] = {
    EXTERNAL_PARAMS(check_adapter, "faiss, hnswlib or pynndescent"),
    {.name = "build",
     .type = PARAM_GROUP,
     .stage = STAGE_BUILD,
     .label = "factory",
     .help = "The program's own build parameters, each with a value, a list or a range"},
    {.name = "search",
     .type = PARAM_GROUP,
     .stage = STAGE_SEARCH,
     .help = "Likewise, those that need no new build"},
};

const ParamTable external_index_params = PARAM_TABLE(ExternalParams, entries);
