#include "harness/commands/command.h"

#include "datasets/read.h"
#include "datasets/write.h"
#include "harness/suites/ann/warnings.h"
#include "harness/suites/suite.h"
#include "indices/index.h"

#include <stdio.h>

typedef struct {
    size_t k;
    Metric metric;
} KnnParams;

static const Param entries[] = {
    {PARAM(KnnParams, k, PARAM_INTEGER, STAGE_SEARCH), .least = 1, .most = MAX_K, .required = true,
     .help = "the number of neighbours, as in -k 10"},
    {PARAM(KnnParams, metric, PARAM_CHOICE, STAGE_DATA), .choices = metric_names,
     .help = "the distance"},
};

static const ParamTable knn_params = PARAM_TABLE(KnnParams, entries);

typedef struct {
    const Arguments *arguments;
    const IndexType *type;
    const char *ids_path, *distances_path; // either may be NULL
    Matrix base, queries;                  // without queries, the base serves
    cJSON *settings;
    void *index_params;
    Device device;
    Neighbours found;
} Knn;

static Status open_files(Knn *knn, Error *error) {
    const Arguments *arguments = knn->arguments;
    const char *base = arguments->operands[0], *queries = argument(arguments, "--queries");
    if (queries && argument(arguments, "--exclude-self"))
        return FAIL(
            error, STATUS_BAD_INPUT,
            "--exclude-self is for the neighbours of the base's own rows; drop it or --queries");
    TRY(arguments_check_files(arguments, (const char *const[]){"--ids", "--distances", NULL},
                              (const char *const[]){base, queries, NULL}, error));
    if (knn->ids_path)
        TRY(array_check_writable(knn->ids_path, 'i', error));
    if (knn->distances_path)
        TRY(array_check_writable(knn->distances_path, 'f', error));
    TRY(read_and_warn(base, SIZE_MAX, &knn->base, error));
    if (!queries)
        return STATUS_OK;
    TRY(read_and_warn(queries, SIZE_MAX, &knn->queries, error));
    return vectors_check_pair(base, knn->base.dim, queries, knn->queries.dim, error);
}

static Status search(Knn *knn, Error *error) {
    const Matrix *queries = knn->queries.values ? &knn->queries : &knn->base;
    DataShape shape = {.n = knn->base.rows, .dim = knn->base.dim, .queries = queries->rows};
    const Tables tables = {{&knn_params, &knn->type->params, &device_params, &host_params}};
    TRY(overrides_settings(&knn->arguments->overrides, knn->type->name, &tables, &shape,
                           &knn->settings, error));
    KnnParams params;
    settings_fill(knn->settings, &knn_params, &params);
    knn->index_params = settings_to_struct(knn->settings, &knn->type->params);

    const bool exclude_self = argument(knn->arguments, "--exclude-self") != NULL;
    if (exclude_self && params.k >= shape.n)
        return FAIL(error, STATUS_BAD_INPUT, "k %zu is more than the %zu other points; lower it",
                    params.k, shape.n - 1);
    const size_t k = params.k + exclude_self;
    shape.k = k;
    TRY(index_check(knn->type, knn->index_params, &shape, MODE_QUERY, error));
    TRY(memory_check(matrix_bytes(&knn->base) + knn->type->memory(knn->index_params, &shape) +
                         queries->rows * k * (sizeof(int32_t) + sizeof(float)),
                     memory_limit(), error));
    TRY(device_open_from(knn->settings, knn->settings, &knn->device, error));

    warn_of_zero_vectors(params.metric, &knn->base, &knn->queries);
    TRY(neighbours_create(queries->rows, k, &knn->found, error));
    TRY(index_search_once(knn->type, knn->index_params,
                          &(IndexInput){&knn->device, knn->base, params.metric}, MODE_QUERY,
                          queries, &knn->found, error));
    if (exclude_self)
        neighbours_drop_self(&knn->found);
    return STATUS_OK;
}

static Status write_neighbours(const Knn *knn, Error *error) {
    const Neighbours *found = &knn->found;
    if (knn->ids_path)
        TRY(array_write(knn->ids_path, 'i', found->ids, found->rows, found->k, error));
    if (knn->distances_path)
        TRY(array_write(knn->distances_path, 'f', found->distances, found->rows, found->k, error));
    if (knn->ids_path || knn->distances_path)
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
    Knn knn = {.arguments = arguments,
               .type = method.descriptor,
               .ids_path = argument(arguments, "--ids"),
               .distances_path = argument(arguments, "--distances")};
    Status status;
    TRY_OR_DONE(open_files(&knn, error));
    TRY_OR_DONE(search(&knn, error));
    TRY_OR_DONE(write_neighbours(&knn, error));
done:
    matrix_destroy(&knn.base);
    matrix_destroy(&knn.queries);
    neighbours_destroy(&knn.found);
    device_close(&knn.device);
    free(knn.index_params);
    cJSON_Delete(knn.settings);
    return status;
}

static const Option options[] = {
    {"-k", "K", "Neighbours a query", "k"},
    {"--queries", "FILE", "The queries (default: the base's own rows)", NULL},
    {"--index", "TYPE", "The index (default: exhaustive, which is exact)", NULL},
    {"--metric", "METRIC", "euclidean (default) or cosine", "metric"},
    {"--exclude-self", NULL, "Leave each row out of its own neighbours", NULL},
    {"--ids", "FILE", "Write the ids there instead of printing: .npy, .ivecs, .idx or .tsv", NULL},
    {"--distances", "FILE", "Likewise the distances: .npy, .fvecs, .idx or .tsv", NULL},
    OPTION_SET,
    OPTION_DEVICE,
    OPTION_THREADS,
    OPTION_ISA,
    {0},
};

const Command knn_command = {
    "knn", "BASE -k K", 1, 1, "Find the nearest neighbours in a file of vectors", options, run};
