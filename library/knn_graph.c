#include "library/index_handle.h"

#include "indices/recall/knn_job.h"

#include <string.h>

typedef struct {
    RecallParams target;
    enum { SELF_EXCLUDE, SELF_INCLUDE } self;
} KnnGraphParams;

// A row that is to be left out of its own neighbours first takes a place among them.
static void inform_of_self(const void *params, DataShape *shape) {
    shape->k += ((const KnnGraphParams *)params)->self == SELF_EXCLUDE;
}

static const Param entries[] = {
    {PARAM(KnnGraphParams, self, PARAM_CHOICE, STAGE_DATA), .inform = inform_of_self,
     .choices = (const char *const[]){"exclude", "include", NULL},
     .help = "Whether a row may be among its own neighbours"},
    RECALL_PARAMS,
};

static const ParamTable knn_graph_params = PARAM_TABLE(KnnGraphParams, entries);

static Status find(const KnnJob *job, Neighbours *found, Error *error) {
    KnnOutcome outcome;
    const Status status = knn_job_run(job, found, &outcome, error);
    recall_sample_destroy(&outcome.sample);
    return status;
}

// For results that have no room for the row itself, or none for the distances.
static Status find_and_copy(const KnnJob *job, const Neighbours *results, Error *error) {
    Neighbours found;
    Status status;
    TRY_OR_DONE(neighbours_create(job->shape.n, job->shape.k, &found, error));
    TRY_OR_DONE(find(job, &found, error));
    memcpy(results->ids, found.ids, found.rows * found.k * sizeof *found.ids);
    if (results->distances)
        memcpy(results->distances, found.distances, found.rows * found.k * sizeof *found.distances);
done:
    neighbours_destroy(&found);
    return status;
}

static Status make_graph(const char *type, anngrid_typed_vectors base, const OptionList *options,
                         Neighbours *results, anngrid_index **made, Error *error) {
    const bool chooses_type = type && strcmp(type, AUTO_INDEX) == 0;
    TRY(handle_create(chooses_type ? exhaustive_index.name : type, made, error));
    anngrid_index *index = *made;
    TRY(call_vectors(base, "the base", 0, &index->input.base, error));
    const size_t k = results->k;
    DataShape shape = shape_of(index, base.rows, min_size(k, MAX_K + 1));
    KnnGraphParams params = {0};
    TRY(handle_read_options(index, options, (OptionTarget){&knn_graph_params, &params}, &shape,
                            error));
    TRY(check_k(k, MAX_K + (params.self == SELF_INCLUDE), error));
    if (params.self == SELF_EXCLUDE && k >= shape.n)
        return FAIL(error, STATUS_UNSUPPORTED, "k %zu is more than the %zu other points; lower it",
                    k, shape.n - 1);
    TRY(handle_open(index, &shape, error));
    KnnJob job = {.type = index->type,
                  .params = index->params,
                  .input = index->input,
                  .shape = shape,
                  .self_excluded = params.self == SELF_EXCLUDE,
                  .search_given = options_give_stage(options, &index->type->params, STAGE_SEARCH),
                  .target = params.target};
    if (chooses_type)
        TRY(knn_job_choose(&job, &index->params, error));
    else if (!options_give_stage(options, &index->type->params, STAGE_BUILD))
        knn_job_suit(&job, index->params);
    TRY(knn_job_check(&job, error));
    return params.self == SELF_INCLUDE && results->distances ? find(&job, results, error)
                                                             : find_and_copy(&job, results, error);
}

anngrid_status anngrid_knn_graph_typed(const char *type, anngrid_typed_vectors base, size_t k,
                                       const char *const *options, int32_t *ids, float *distances) {
    LibraryCall call;
    call_begin(&call);
    anngrid_index *index = NULL;
    Status status = CALL_NEEDS(ids, &call.error);
    if (status == STATUS_OK)
        status = make_graph(type, base, &(OptionList){.texts = options},
                            &(Neighbours){ids, distances, base.rows, k}, &index, &call.error);
    anngrid_index_free(index);
    return call_end(&call, status);
}

anngrid_status anngrid_knn_graph(const char *type, anngrid_vectors base, size_t k,
                                 const char *const *options, int32_t *ids, float *distances) {
    return anngrid_knn_graph_typed(type, typed_as_float32(base), k, options, ids, distances);
}
