#include "harness/cli/command.h"

#include "datasets/market.h"
#include "datasets/read.h"
#include "harness/cli/vectors.h"
#include "harness/model/suite.h"
#include "harness/suites/ann/ann.h"
#include "harness/suites/ann/score.h"
#include "harness/suites/warnings.h"
#include "harness/support/console.h"
#include "indices/recall/knn_job.h"

#include <stdio.h>

// Below this recall, a search whose parameters the user fixed gets a warning.
#define LOW_RECALL 0.9

typedef struct {
    RecallParams target;
    size_t k;
    Metric metric;
} KnnParams;

static const Param entries[] = {
    {PARAM(KnnParams, k, PARAM_INTEGER, STAGE_DATA), .least = 1, .most = MAX_K, .required = true,
     .help = "the number of neighbours, as in -k 10"},
    {PARAM(KnnParams, metric, PARAM_CHOICE, STAGE_DATA), .choices = metric_names,
     .help = "the distance"},
    RECALL_PARAMS,
};

static const ParamTable knn_params = PARAM_TABLE(KnnParams, entries);

typedef struct {
    const Arguments *arguments;
    const IndexType *type;
    OptionList options;
    bool exclude_self, chooses_type;
    KnnParams params;
    void *index_params;
    StoreParams store;
    TableParams table;
    DeviceParams placement;
    HostParams host;
    Vectors base;
    MappedFile file; // of the base, if that is mapped
    Matrix queries;  // if there are none, the rows of the base are the queries
    Device device;
    KnnJob job;
    KnnOutcome outcome;
    Neighbours found;
} Knn;

// The index's parameters are only checked here, because their defaults depend on the data.
static Status read_options(Knn *knn, Error *error) {
    knn->options.prefix = knn->type->name;
    TRY(options_resolve(&knn->options,
                        OPTION_TARGETS({&knn_params, &knn->params}, {&knn->type->params, NULL},
                                       {&store_params, &knn->store},
                                       {&device_params, &knn->placement},
                                       {&host_params, &knn->host}, {&table_params, &knn->table}),
                        NULL, error));
    return argument_positive(knn->arguments, "--recall", 1,
                             "a share above 0 and at most 1, such as 0.95",
                             &knn->params.target.recall, error);
}

static Status open_files(Knn *knn, Error *error) {
    const Arguments *arguments = knn->arguments;
    const char *base = arguments->operands[0], *queries = argument(arguments, "--queries");
    if (queries && knn->exclude_self)
        return FAIL(
            error, STATUS_BAD_INPUT,
            "--exclude-self is for the neighbours of the base's own rows; drop it or --queries");
    TRY(arguments_check_files(arguments, OPTION_FLAGS("--ids", "--distances", "--graph"),
                              OPTION_FLAGS("--queries"), error));
    TRY(arguments_check_array(arguments, "--ids", 'i', error));
    TRY(arguments_check_array(arguments, "--distances", 'f', error));
    if (argument(arguments, "--graph"))
        TRY(market_check_writable(argument(arguments, "--graph"), error));
    Contents contents;
    TRY(contents_read(base, &contents, error));
    if (!queries && !knn->exclude_self && contents.queries) {
        console_note("The queries are \"test\" in %s", base);
        queries = base;
    }
    TRY(read_given_vectors(&knn->table, base, &knn->base, &knn->file, queries, &knn->queries,
                           error));
    return options_give(&knn->options, "metric")
               ? STATUS_OK
               : metric_read((const char *const[]){base, queries, NULL}, &knn->params.metric,
                             error);
}

static Status search(Knn *knn, Error *error) {
    const size_t n = knn->base.rows, k = knn->params.k;
    if (knn->exclude_self && k >= n)
        return FAIL(error, STATUS_BAD_INPUT, "k %zu is more than the %zu other points; lower it", k,
                    n - 1);
    // A row that is to be left out of its own neighbours first takes a place among them.
    DataShape shape = {n, knn->base.dim, knn->queries.values ? knn->queries.rows : n,
                       k + knn->exclude_self};
    const ParamTable *table = &knn->type->params;
    knn->index_params = must_allocate(1, table->struct_size);
    TRY(options_fill(&knn->options, OPTION_TARGETS({table, knn->index_params}), &shape, error));
    TRY(index_check(knn->type, knn->index_params, &shape, MODE_QUERY, error));
    TRY(device_open(&knn->placement, &knn->host, &knn->device, error));
    knn->job = (KnnJob){
        .type = knn->type,
        .params = knn->index_params,
        .input = {&knn->device, vectors_borrow(&knn->base), knn->params.metric, knn->store},
        .queries = knn->queries.values ? &knn->queries : NULL,
        .shape = shape,
        .self_excluded = knn->exclude_self,
        .search_given = options_give_stage(&knn->options, table, STAGE_SEARCH),
        .target = knn->params.target};
    if (knn->chooses_type) {
        TRY(knn_job_choose(&knn->job, &knn->index_params, error));
        knn->type = knn->job.type;
        console_note("Chose the index %s", knn->type->name);
    } else if (!options_give_stage(&knn->options, table, STAGE_BUILD)) {
        knn_job_suit(&knn->job, knn->index_params);
    }
    TRY(knn_job_check(&knn->job, error));
    warn_of_zero_vectors(knn->params.metric, knn->base, &knn->queries);
    // These pages take no memory until the search writes them, after the build's peak.
    TRY(neighbours_create(shape.queries, shape.k, &knn->found, error));
    return knn_job_run(&knn->job, &knn->found, &knn->outcome, error);
}

static void warn_of_shortfall(const Knn *knn, double recall) {
    const Neighbours *found = &knn->found;
    const char *const remedy = knn->type->exhaustive ? "leave out the codes for exact search"
                               : knn->job.search_given
                                   ? "leave out the search parameters to have them chosen"
                                   : "leave out effort=fixed to have the search parameters chosen";
    size_t empty = 0;
    for (size_t i = 0; i < found->rows * found->k; i++)
        empty += found->ids[i] == NO_NEIGHBOUR;
    if (empty > 0)
        console_warn("%zu of the %zu places are empty, with the id -1; %s", empty,
                     found->rows * found->k, remedy);
    if (recall < LOW_RECALL)
        console_warn("the recall is only %.4f, so the answer lacks many true neighbours; %s",
                     recall, remedy);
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
    const Arguments *arguments = knn->arguments;
    const char *graph = argument(arguments, "--graph");
    TRY(arguments_write_array(arguments, "--ids", (TableNames){"query", "neighbour"}, 'i',
                              found->ids, found->rows, found->k, error));
    TRY(arguments_write_array(arguments, "--distances", (TableNames){"query", "distance"}, 'f',
                              found->distances, found->rows, found->k, error));
    if (graph)
        return market_write(graph, found, knn->base.rows, error);
    if (argument(arguments, "--ids") || argument(arguments, "--distances"))
        return STATUS_OK;
    puts("query\trank\tid\tdistance");
    for (size_t i = 0; i < found->rows * found->k; i++)
        printf("%zu\t%zu\t%d\t%.9g\n", i / found->k, i % found->k + 1, found->ids[i],
               found->distances[i]);
    return STATUS_OK;
}

static Status run(const Arguments *arguments, Error *error) {
    const char *index = argument(arguments, "--index");
    const bool chooses_type = index && strcmp(index, AUTO_INDEX) == 0;
    Kind method;
    TRY(kind_find(ann_suite.method_at, index && !chooses_type ? index : exhaustive_index.name,
                  "--index", &method, error));
    if (!method.method->in_process)
        return FAIL(error, STATUS_BAD_INPUT,
                    "--index: knn uses the built-in indices alone; an external one is for `anngrid "
                    "run` and `anngrid tune`, with a config");
    Knn knn = {.arguments = arguments,
               .type = method.descriptor,
               .options = arguments->params,
               .chooses_type = chooses_type,
               .exclude_self = argument(arguments, "--exclude-self") != NULL};
    Status status;
    TRY_OR_DONE(read_options(&knn, error));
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
    return status;
}

static const Option options[] = {
    {"-k", "K", "The number of neighbours to find for each query", "k"},
    {"--queries", "FILE", "The queries (default: an HDF5 file's own, or the base's rows)", NULL},
    {"--index", "TYPE",
     "The index, or auto for the fastest way to the recall (default: exhaustive, which is exact)",
     NULL},
    {"--recall", "R",
     "The recall to reach, unless you set a search parameter yourself (default: 0.95)", NULL},
    {"--metric", "METRIC",
     "euclidean, cosine or ip (inner product); default: an HDF5 file's, or euclidean", "metric"},
    {"--exclude-self", NULL, "Leave each row out of its own neighbours", NULL},
    {"--ids", "FILE",
     "Write the neighbours' ids instead of printing: .npy, .ivecs, .ibin, .idx, .csv or .tsv",
     NULL},
    {"--distances", "FILE",
     "Write the distances instead of printing: .npy, .fvecs, .fbin, .idx, .csv or .tsv", NULL},
    {"--graph", "FILE",
     "Write ids and distances instead of printing, as a sparse Matrix Market file: .mtx", NULL},
    OPTIONS_OF_WORK,
    {0},
};

const Command knn_command = {
    "knn", "BASE -k K", 1, 1, "Find the nearest neighbours in a file of vectors", options, run};
