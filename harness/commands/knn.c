#include "harness/commands/command.h"

#include "datasets/market.h"
#include "datasets/read.h"
#include "datasets/write.h"
#include "harness/commands/library.h"
#include "harness/suites/ann/estimate.h"
#include "harness/suites/suite.h"
#include "harness/suites/warnings.h"
#include "harness/support/console.h"

#include <stdio.h>

typedef struct {
    size_t k;
    Metric metric;
} KnnParams;

// The shape's k starts as the place that --exclude-self takes.
static void inform_of_k(const void *params, DataShape *shape) {
    shape->k += ((const KnnParams *)params)->k;
}

// Both are of the first stage, so that every default of an index can follow k.
static const Param entries[] = {
    {PARAM(KnnParams, k, PARAM_INTEGER, STAGE_DATA), .least = 1, .most = MAX_K, .required = true,
     .inform = inform_of_k, .help = "the number of neighbours, as in -k 10"},
    {PARAM(KnnParams, metric, PARAM_CHOICE, STAGE_DATA), .choices = metric_names,
     .help = "the distance"},
};

static const ParamTable knn_params = PARAM_TABLE(KnnParams, entries);

typedef struct {
    const Arguments *arguments;
    const IndexType *type;
    const char *ids_path, *distances_path, *graph_path; // each may be NULL
    bool exclude_self;
    Matrix base, queries; // without queries, the base serves
    cJSON *settings;
    KnnParams params;
    void *index_params;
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
    TRY(read_and_warn(base, PART_BASE, SIZE_MAX, &knn->base, error));
    if (!queries)
        return STATUS_OK;
    TRY(read_and_warn(queries, PART_QUERIES, SIZE_MAX, &knn->queries, error));
    return vectors_check_pair(base, knn->base.dim, queries, knn->queries.dim, error);
}

static const Matrix *queries_of(const Knn *knn) {
    return knn->queries.values ? &knn->queries : &knn->base;
}

// Finds the parameters, and the shape with the k that the index is asked for.
static Status resolve(Knn *knn, DataShape *shape, Error *error) {
    *shape = (DataShape){.n = knn->base.rows,
                         .dim = knn->base.dim,
                         .queries = queries_of(knn)->rows,
                         .k = knn->exclude_self};
    const Tables tables = {{&knn_params, &knn->type->params, &device_params, &host_params}};
    TRY(overrides_settings(&knn->arguments->overrides, knn->type->name, &tables, shape,
                           &knn->settings, error));
    settings_fill(knn->settings, &knn_params, &knn->params);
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

// The library checks as it goes, but cannot know before a build what will be asked of it.
static Status check_beforehand(const Knn *knn, const DataShape *shape, Error *error) {
    TRY(index_check(knn->type, knn->index_params, shape, MODE_QUERY, error));
    Device device;
    Status status = device_open_from(knn->settings, knn->settings, &device, error);
    if (status == STATUS_OK)
        status = index_check_memory(knn->type, knn->index_params, shape, &device, 0, error);
    device_close(&device);
    return status;
}

static anngrid_status ask_library(const Knn *knn, LibraryOptions *options) {
    const Neighbours *found = &knn->found;
    const anngrid_vectors base = library_vectors(&knn->base);
    if (!knn->queries.values) {
        library_options_add(options, "self=include"); // and drop it in place, which needs no copy
        return anngrid_knn_graph(knn->type->name, base, found->k, library_options_list(options),
                                 found->ids, found->distances);
    }
    library_options_add(options, "vectors=borrow");
    anngrid_index *index = NULL;
    anngrid_status status =
        anngrid_index_build(knn->type->name, base, library_options_list(options), &index);
    if (status == ANNGRID_OK)
        status = anngrid_index_search(index, library_vectors(&knn->queries), found->k, NULL,
                                      found->ids, found->distances);
    anngrid_index_free(index);
    return status;
}

static Status search(Knn *knn, Error *error) {
    DataShape shape;
    TRY(resolve(knn, &shape, error));
    TRY(check_beforehand(knn, &shape, error));
    warn_of_zero_vectors(knn->params.metric, &knn->base, &knn->queries);
    // These pages take no memory until the search writes them, after the build's peak.
    TRY(neighbours_create(shape.queries, shape.k, &knn->found, error));

    LibraryOptions options = {0};
    library_options_add(&options, "metric=%s", metric_names[knn->params.metric]);
    library_options_copy(&options, knn->settings, &knn->type->params);
    library_options_copy(&options, knn->settings, &device_params);
    library_options_copy(&options, knn->settings, &host_params);
    const anngrid_status status = ask_library(knn, &options);
    library_options_destroy(&options);
    TRY(library_status(status, error));
    if (knn->exclude_self)
        neighbours_drop_self(&knn->found, NULL);
    return STATUS_OK;
}

// The CPU judges every device, as it does in a run.
static Status report_recall(const Knn *knn, Error *error) {
    Device cpu;
    TRY(device_open_from(NULL, knn->settings, &cpu, error));
    const EstimateRequest request = {
        {&cpu, knn->base, knn->params.metric}, queries_of(knn), &knn->found, knn->exclude_self};
    Estimate estimate;
    const Status status = recall_estimate(&request, &estimate, error);
    device_close(&cpu);
    if (status == STATUS_OK)
        console_note(
            "recall@%zu: %.4f (95%% interval %.4f to %.4f), on a sample of %zu of the %zu queries",
            knn->found.k, estimate.score.recall, estimate.score.recall_low,
            estimate.score.recall_high, estimate.sampled, knn->found.rows);
    return status;
}

static Status write_neighbours(const Knn *knn, Error *error) {
    const Neighbours *found = &knn->found;
    if (knn->ids_path)
        TRY(array_write(knn->ids_path, 'i', found->ids, found->rows, found->k, error));
    if (knn->distances_path)
        TRY(array_write(knn->distances_path, 'f', found->distances, found->rows, found->k, error));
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
    if (is_external(&method))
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
    if (!knn.type->exhaustive)
        TRY_OR_DONE(report_recall(&knn, error));
    TRY_OR_DONE(write_neighbours(&knn, error));
done:
    matrix_destroy(&knn.base);
    matrix_destroy(&knn.queries);
    neighbours_destroy(&knn.found);
    free(knn.index_params);
    cJSON_Delete(knn.settings);
    return status;
}

static const Option options[] = {
    {"-k", "K", "Neighbours a query", "k"},
    {"--queries", "FILE", "The queries (default: an HDF5 file's own, or the base's rows)", NULL},
    {"--index", "TYPE", "The index (default: exhaustive, which is exact)", NULL},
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
