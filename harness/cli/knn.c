#include "harness/cli/command.h"

#include "datasets/market.h"
#include "datasets/read.h"
#include "datasets/write.h"
#include "harness/cli/vectors.h"
#include "harness/model/suite.h"
#include "harness/suites/ann/ann.h"
#include "harness/suites/ann/estimate.h"
#include "harness/suites/warnings.h"
#include "harness/support/console.h"
#include "indices/recall/knn_job.h"

#include <stdio.h>

// A search that was told how to search gets a warning below this.
#define LOW_RECALL 0.9

typedef struct {
    RecallParams target;
    size_t k;
    Metric metric;
} KnnParams;

// The shape's k starts as the place that --exclude-self takes.
static void inform_of_k(const void *params, DataShape *shape) {
    shape->k += ((const KnnParams *)params)->k;
}

// All are of the first stage, so that every default of an index can follow k.
static const Param entries[] = {
    {PARAM(KnnParams, k, PARAM_INTEGER, STAGE_DATA), .least = 1, .most = MAX_K, .required = true,
     .inform = inform_of_k, .help = "the number of neighbours, as in -k 10"},
    {PARAM(KnnParams, metric, PARAM_CHOICE, STAGE_DATA), .choices = metric_names,
     .help = "the distance"},
    RECALL_PARAMS,
};

static const ParamTable knn_params = PARAM_TABLE(KnnParams, entries);

typedef struct {
    const Arguments *arguments;
    const IndexType *type;
    const char *ids_path, *distances_path, *graph_path; // each may be NULL
    bool exclude_self;
    Vectors base;
    MappedFile file; // of the base, if that is mapped
    Matrix queries;  // without queries, the base serves
    cJSON *settings;
    KnnParams params;
    void *index_params;
    Device device;
    KnnJob job;
    KnnOutcome outcome;
    Neighbours found;
} Knn;

static Status open_files(Knn *knn, Error *error) {
    const Arguments *arguments = knn->arguments;
    const char *base = arguments->operands[0], *queries = argument(arguments, "--queries");
    if (queries && knn->exclude_self)
        return FAIL(
            error, STATUS_BAD_INPUT,
            "--exclude-self is for the neighbours of the base's own rows; drop it or --queries");
    TRY(arguments_check_files(arguments,
                              (const char *const[]){"--ids", "--distances", "--graph", NULL},
                              (const char *const[]){base, queries, NULL}, error));
    if (knn->ids_path)
        TRY(array_check_writable(knn->ids_path, 'i', error));
    if (knn->distances_path)
        TRY(array_check_writable(knn->distances_path, 'f', error));
    if (knn->graph_path)
        TRY(market_check_writable(knn->graph_path, error));
    Contents contents;
    TRY(contents_read(base, &contents, error));
    if (!queries && !knn->exclude_self && contents.queries) {
        console_note("The queries are \"test\" in %s", base);
        queries = base;
    }
    return read_given_vectors(&arguments->overrides, base, &knn->base, &knn->file, queries,
                              &knn->queries, error);
}

// Finds the parameters, and the shape with the k that the index is asked for.
static Status resolve(Knn *knn, DataShape *shape, Error *error) {
    *shape = (DataShape){.n = knn->base.rows,
                         .dim = knn->base.dim,
                         .queries = knn->queries.values ? knn->queries.rows : knn->base.rows,
                         .k = knn->exclude_self};
    const Tables tables = {{&knn_params, &store_params, &knn->type->params, &device_params,
                            &host_params, &table_params}};
    TRY(overrides_settings(&knn->arguments->overrides, knn->type->name, &tables, shape,
                           &knn->settings, error));
    settings_fill(knn->settings, &knn_params, &knn->params);
    TRY(argument_positive(knn->arguments, "--recall", 1,
                          "a share above 0 and at most 1, such as 0.95", &knn->params.target.recall,
                          error));
    const char *const paths[] = {knn->arguments->operands[0], argument(knn->arguments, "--queries"),
                                 NULL};
    if (!arguments_give(knn->arguments, "metric"))
        TRY(metric_read(paths, &knn->params.metric, error));
    knn->index_params = settings_to_struct(knn->settings, &knn->type->params);
    inform_of_k(&knn->params, shape);
    if (knn->exclude_self && knn->params.k >= shape->n)
        return FAIL(error, STATUS_BAD_INPUT, "k %zu is more than the %zu other points; lower it",
                    knn->params.k, shape->n - 1);
    return STATUS_OK;
}

static bool search_is_given(const Knn *knn) {
    const ParamTable *table = &knn->type->params;
    for (const Param *param = table->params; param < table->params + table->count; param++)
        if (param->stage == STAGE_SEARCH && arguments_give(knn->arguments, param->name))
            return true;
    return false;
}

static Status search(Knn *knn, Error *error) {
    DataShape shape;
    TRY(resolve(knn, &shape, error));
    TRY(index_check(knn->type, knn->index_params, &shape, MODE_QUERY, error));
    TRY(device_open_from(knn->settings, knn->settings, &knn->device, error));
    knn->job = (KnnJob){.type = knn->type,
                        .params = knn->index_params,
                        .input = {.device = &knn->device,
                                  .base = vectors_borrow(&knn->base),
                                  .metric = knn->params.metric},
                        .queries = knn->queries.values ? &knn->queries : NULL,
                        .shape = shape,
                        .self_excluded = knn->exclude_self,
                        .search_given = search_is_given(knn),
                        .target = knn->params.target};
    settings_fill(knn->settings, &store_params, &knn->job.input.store);
    TRY(knn_job_check(&knn->job, error));
    warn_of_zero_vectors(knn->params.metric, knn->base, &knn->queries);
    // These pages take no memory until the search writes them, after the build's peak.
    TRY(neighbours_create(shape.queries, shape.k, &knn->found, error));
    return knn_job_run(&knn->job, &knn->found, &knn->outcome, error);
}

static void warn_of_shortfall(const Knn *knn, double recall) {
    const Neighbours *found = &knn->found;
    const char *const mend = knn->type->exhaustive ? "leave out the codes for exact search"
                             : knn->job.search_given
                                 ? "leave out the search parameters to have them chosen"
                                 : "leave out effort=fixed to have the search parameters chosen";
    size_t empty = 0;
    for (size_t i = 0; i < found->rows * found->k; i++)
        empty += found->ids[i] == NO_NEIGHBOUR;
    if (empty > 0)
        console_warn("%zu of the %zu places are empty, with the id -1; %s", empty,
                     found->rows * found->k, mend);
    if (recall < LOW_RECALL)
        console_warn("the recall is only %.4f, so the answer lacks many true neighbours; %s",
                     recall, mend);
}

static Status report_recall(Knn *knn, Error *error) {
    KnnOutcome *outcome = &knn->outcome;
    const size_t k = knn->found.k;
    if (outcome->method == KNN_EXACT) {
        console_note("recall@%zu: 1.0000, by exact search, %s%s", k,
                     knn->type->exhaustive ? "since the codes fell short under "
                                           : "which costs less here than ",
                     knn->type->name);
        return STATUS_OK;
    }
    if (outcome->method == KNN_CALIBRATED)
        console_note("Chose %s=%zu", knn->type->effort, outcome->effort);
    if (outcome->method == KNN_AS_TOLD)
        TRY(knn_job_sample(&knn->job, &outcome->sample, error));
    Score score;
    TRY(score_sample(&outcome->sample, &knn->found, &score, error));
    console_note(
        "recall@%zu: %.4f (95%% interval %.4f to %.4f), on a sample of %zu of the %zu queries", k,
        score.recall, score.recall_low, score.recall_high, outcome->sample.queries.rows,
        knn->found.rows);
    if (outcome->method == KNN_AS_TOLD)
        warn_of_shortfall(knn, score.recall);
    return STATUS_OK;
}

static Status write_neighbours(const Knn *knn, Error *error) {
    const Neighbours *found = &knn->found;
    if (knn->ids_path)
        TRY(array_write_named(knn->ids_path, (TableNames){"query", "neighbour"}, 'i', found->ids,
                              found->rows, found->k, error));
    if (knn->distances_path)
        TRY(array_write_named(knn->distances_path, (TableNames){"query", "distance"}, 'f',
                              found->distances, found->rows, found->k, error));
    if (knn->graph_path)
        TRY(market_write(knn->graph_path, found, knn->base.rows, error));
    if (knn->ids_path || knn->distances_path || knn->graph_path)
        return STATUS_OK;
    puts("query\trank\tid\tdistance");
    for (size_t i = 0; i < found->rows * found->k; i++)
        printf("%zu\t%zu\t%d\t%.9g\n", i / found->k, i % found->k + 1, found->ids[i],
               found->distances[i]);
    return STATUS_OK;
}

static Status run(const Arguments *arguments, Error *error) {
    const char *index = argument(arguments, "--index");
    Kind method;
    TRY(kind_find(ann_suite.method_at, index ? index : exhaustive_index.name, "--index", &method,
                  error));
    if (!method.method->in_process)
        return FAIL(error, STATUS_BAD_INPUT,
                    "--index: knn uses the built-in indices alone; an external one is for `anngrid "
                    "run` and `anngrid tune`, with a config");
    Knn knn = {.arguments = arguments,
               .type = method.descriptor,
               .ids_path = argument(arguments, "--ids"),
               .distances_path = argument(arguments, "--distances"),
               .graph_path = argument(arguments, "--graph"),
               .exclude_self = argument(arguments, "--exclude-self") != NULL};
    Status status;
    TRY_OR_DONE(open_files(&knn, error));
    TRY_OR_DONE(search(&knn, error));
    if (!knn_job_is_exact(&knn.job))
        status = report_recall(&knn, error);
    if (mapped_file_check(&knn.file, error) != STATUS_OK)
        status = STATUS_BAD_INPUT; // which would also explain a wrong answer
    TRY_OR_DONE(status);
    TRY_OR_DONE(write_neighbours(&knn, error));
done:
    vectors_destroy(&knn.base);
    mapped_file_close(&knn.file);
    matrix_destroy(&knn.queries);
    neighbours_destroy(&knn.found);
    recall_sample_destroy(&knn.outcome.sample);
    device_close(&knn.device);
    free(knn.index_params);
    cJSON_Delete(knn.settings);
    return status;
}

static const Option options[] = {
    {"-k", "K", "Neighbours a query", "k"},
    {"--queries", "FILE", "The queries (default: an HDF5 file's own, or the base's rows)", NULL},
    {"--index", "TYPE", "The index (default: exhaustive, which is exact)", NULL},
    {"--recall", "R", "The least recall of an index without search parameters (default: 0.95)",
     NULL},
    {"--metric", "METRIC",
     "euclidean, cosine or ip (inner product); default: an HDF5 file's, or euclidean", "metric"},
    {"--exclude-self", NULL, "Leave each row out of its own neighbours", NULL},
    {"--ids", "FILE",
     "Write the ids there instead of printing: .npy, .ivecs, .ibin, .idx, .csv or .tsv", NULL},
    {"--distances", "FILE", "Likewise the distances: .npy, .fvecs, .fbin, .idx, .csv or .tsv",
     NULL},
    {"--graph", "FILE", "Likewise both, as a sparse matrix in Matrix Market: .mtx", NULL},
    OPTION_SET,
    OPTION_DEVICE,
    OPTION_THREADS,
    OPTION_ISA,
    {0},
};

const Command knn_command = {
    "knn", "BASE -k K", 1, 1, "Find the nearest neighbours in a file of vectors", options, run};
