#include "harness/suites/graph/nearest.h"

#include "base/clock.h"
#include "base/options.h"
#include "datasets/graph/nearest.h"
#include "harness/suites/ann/ann.h"
#include "harness/suites/ann/score.h"
#include "harness/suites/warnings.h"
#include "indices/recall/knn_job.h"

#include <string.h>

enum { MOST_EXHAUSTIVE = 100000 };

// The text is an index's name and then its options. Without `params` they are only checked; with
// it, they go into a new struct, and into the job's store.
static Status resolve_index(const char *text, KnnJob *job, void **params, Error *error) {
    char *copy = formatted("%s", text), *rest = NULL;
    const char *name = strtok_r(copy, " ,", &rest);
    const char **words = must_allocate(strlen(text) + 1, sizeof *words);
    for (const char **word = words; name && (*word = strtok_r(NULL, " ,", &rest));)
        word++;
    Kind index;
    Status status;
    TRY_OR_DONE(kind_find(ann_suite.method_at, name ? name : "", "index", &index, error));
    if (!index.method->in_process)
        TRY_OR_DONE(FAIL(error, STATUS_BAD_INPUT,
                         "index: a graph is built by the built-in indices alone; give another "
                         "program's as a file, with \"graph\""));
    job->type = index.descriptor;
    const OptionList options = {words, .owner = name};
    job->search_given = options_give_stage(&options, &job->type->params, STAGE_SEARCH);
    if (params)
        job->params = *params = must_allocate(1, job->type->params.struct_size);
    status = options_resolve(&options,
                             OPTION_TARGETS({&job->type->params, params ? *params : NULL},
                                            {&store_params, &job->input.store}),
                             &job->shape, error);
    if (status != STATUS_OK)
        error_prefix(error, "index: ");
done:
    free(words);
    free(copy);
    return status;
}

Status nearest_check_index(const char *text, Error *error) {
    return resolve_index(text, &(KnnJob){0}, NULL, error);
}

static const char *index_of(const Dataset *dataset) {
    const char *given = json_text(dataset->settings, "index");
    return *given ? given : dataset->shape.n <= MOST_EXHAUSTIVE ? "exhaustive" : "nndescent";
}

Status nearest_inspect(Dataset *dataset, GraphShape *shape, Error *error) {
    TRY(source_inspect_base(dataset, error));
    GraphDataParams data;
    settings_fill(dataset->settings, &graph_data_params, &data);
    if (data.k >= dataset->shape.n)
        return FAIL(error, STATUS_BAD_INPUT, "k %zu is more than the %zu other points; lower it",
                    data.k, dataset->shape.n - 1);
    dataset->shape.k = data.k;
    *shape = (GraphShape){dataset->shape.n, dataset->shape.n * data.k, .weighted = true,
                          .distances = true};
    return STATUS_OK;
}

void nearest_describe(Dataset *dataset) {
    json_add_size(dataset->description, "k", dataset->shape.k);
    char *index = printable(index_of(dataset));
    cJSON_AddStringToObject(dataset->description, "index", index);
    if (json_get(dataset->given, "index"))
        cJSON_AddStringToObject(dataset->description, "variant", index);
    free(index);
}

// The vectors and an index's copy, and the lists of a graph index beside the neighbours.
size_t nearest_memory(const Dataset *dataset) {
    const DataShape *shape = &dataset->shape;
    return shape->n * (2 * shape->dim * sizeof(float) + 8 * (shape->k + 16) * sizeof(int32_t));
}

// `found` has a place for each row's own id, which the job takes out. The effort is fixed, because
// a run measures the index that its config names.
static Status search(const char *index, IndexInput input, Neighbours *found, GraphData *header,
                     Error *error) {
    KnnJob job = {.input = input,
                  .shape = {found->rows, input.base.dim, found->rows, found->k},
                  .self_excluded = true,
                  .target.effort = EFFORT_FIXED};
    void *params = NULL;
    KnnOutcome outcome = {0};
    Score score;
    Status status;
    TRY_OR_DONE(resolve_index(index, &job, &params, error));
    TRY_OR_DONE(index_check(job.type, params, &job.shape, MODE_QUERY, error));
    TRY_OR_DONE(knn_job_check(&job, error));
    const double start = clock_ms();
    TRY_OR_DONE(knn_job_run(&job, found, &outcome, error));
    header->knn_ms = clock_ms() - start;
    TRY_OR_DONE(knn_job_sample(&job, &outcome.sample, error));
    TRY_OR_DONE(score_sample(&outcome.sample, found, &score, error));
    header->knn_recall = score.recall;
done:
    recall_sample_destroy(&outcome.sample);
    free(params);
    return status;
}

Status nearest_load(Dataset *dataset, const Device *cpu, const int32_t *labels, Csr *csr,
                    GraphData *header, Error *error) {
    Matrix rows = {0};
    Neighbours found = {0};
    Status status;
    TRY_OR_DONE(source_load_base(dataset, &rows, error));
    const IndexInput input = {cpu, vectors_of(&rows), .metric = dataset_metric(dataset)};
    warn_of_zero_vectors(input.metric, input.base, NULL);
    source_set_fingerprint(dataset, content_fingerprint(input.base, (Vectors){0}), labels);
    TRY_OR_DONE(neighbours_create(input.base.rows, dataset->shape.k + 1, &found, error));
    TRY_OR_DONE(search(index_of(dataset), input, &found, header, error));
    matrix_destroy(&rows);
    TRY_OR_DONE(nearest_graph(&found, graph_outline(dataset).directed, csr, error));
done:
    matrix_destroy(&rows);
    neighbours_destroy(&found);
    return status;
}
