#include "library/index_handle.h"

#include <string.h>

typedef struct {
    enum { SELF_EXCLUDE, SELF_INCLUDE } self;
} SelfParams;

// A row that is to be left out of its own neighbours first takes a place among them.
static void inform_of_self(const void *params, DataShape *shape) {
    shape->k += ((const SelfParams *)params)->self == SELF_EXCLUDE;
}

static const Param self_entries[] = {
    {PARAM(SelfParams, self, PARAM_CHOICE, STAGE_DATA), .inform = inform_of_self,
     .choices = (const char *const[]){"exclude", "include", NULL},
     .help = "Whether a row may be among its own neighbours"},
};

static const ParamTable self_params = PARAM_TABLE(SelfParams, self_entries);

static Status find(const anngrid_index *index, const DataShape *shape, Neighbours *found,
                   Error *error) {
    const IndexType *type = index->type;
    const bool extract = type->prefers_extract &&
                         index_check(type, index->params, shape, MODE_EXTRACT, error) == STATUS_OK;
    return index_search_once(type, index->params, &index->input, extract ? MODE_EXTRACT : MODE_SELF,
                             &index->input.base, found, error);
}

// For results that have no room for the row itself, or none for the distances.
static Status find_aside(const anngrid_index *index, const DataShape *shape,
                         const Neighbours *results, Error *error) {
    Neighbours found;
    Status status;
    TRY_OR_DONE(neighbours_create(shape->n, shape->k, &found, error));
    TRY_OR_DONE(find(index, shape, &found, error));
    if (found.k > results->k)
        neighbours_drop_self(&found, NULL);
    memcpy(results->ids, found.ids, found.rows * found.k * sizeof *found.ids);
    if (results->distances)
        memcpy(results->distances, found.distances, found.rows * found.k * sizeof *found.distances);
done:
    neighbours_destroy(&found);
    return status;
}

static Status make_graph(const char *type, anngrid_vectors base, const char *const *options,
                         Neighbours *results, anngrid_index **made, Error *error) {
    TRY(handle_create(type, made, error));
    anngrid_index *index = *made;
    TRY(call_vectors(base, "the base", 0, &index->input.base, error));
    const size_t k = results->k;
    DataShape shape = shape_of(index, base.rows, min_size(k, MAX_K + 1));
    SelfParams params = {0};
    TRY(handle_settle(index, options, &(OptionTarget){&self_params, &params}, &shape, error));
    TRY(check_k(k, MAX_K + (params.self == SELF_INCLUDE), error));
    if (params.self == SELF_EXCLUDE && k >= shape.n)
        return FAIL(error, STATUS_UNSUPPORTED, "k %zu is more than the %zu other points; lower it",
                    k, shape.n - 1);
    TRY(handle_open(index, &shape, error));
    TRY(index_check_memory(index->type, index->params, &shape, &index->device, 0, error));
    return params.self == SELF_INCLUDE && results->distances
               ? find(index, &shape, results, error)
               : find_aside(index, &shape, results, error);
}

anngrid_status anngrid_knn_graph(const char *type, anngrid_vectors base, size_t k,
                                 const char *const *options, int32_t *ids, float *distances) {
    Call call;
    call_begin(&call);
    anngrid_index *index = NULL;
    Status status = CALL_NEEDS(ids, &call.error);
    if (status == STATUS_OK)
        status = make_graph(type, base, options, &(Neighbours){ids, distances, base.rows, k},
                            &index, &call.error);
    anngrid_index_free(index);
    return call_end(&call, status);
}
