// The suite's points and queries: generated, read from files, or held out.
#include "harness/suites/ann/ann.h"

#include "base/files.h"
#include "base/memory.h"
#include "datasets/generator.h"

#include <string.h>

enum { MOST_HELD_OUT = 10000 };

// A count of 0 was not given.
typedef struct {
    TableParams table;
    const char *base, *queries, *truth;
    size_t n, n_queries, seed;
} FileParams;

static const Param file_entries[] = {
    SOURCE_BASE_PARAM(FileParams),
    {PARAM(FileParams, queries, PARAM_PATH, STAGE_DATA),
     .automatic_help = "those in an HDF5 base, or rows held out of the base",
     .help = "The file of queries"},
    {PARAM(FileParams, truth, PARAM_PATH, STAGE_DATA),
     .automatic_help = "that in an HDF5 base, or computed",
     .help = "The file with the ids of each query's true neighbours. They are recomputed if a spot "
             "check fails"},
    SOURCE_ROWS_PARAM(FileParams),
    {PARAM(FileParams, n_queries, PARAM_INTEGER, STAGE_DATA), .least = 1, .most = MAX_POINTS,
     .automatic_help = "all; if held out, n/10 and at most 10,000",
     .help = "The number of queries to use"},
    {PARAM(FileParams, seed, PARAM_INTEGER, STAGE_DATA), .most = MAX_SEED, .fallback.number = 42,
     .help = "The random seed that picks the held-out queries"},
    TABLE_PARAMS,
};

static const ParamTable file_params = PARAM_TABLE(FileParams, file_entries);

enum { PATH_ENTRIES = 3 };

const ParamTable ann_subset_params = {file_entries + PATH_ENTRIES,
                                      COUNT_OF(file_entries) - PATH_ENTRIES, sizeof(FileParams)};

const Kind ann_file_source = {.help = "Vectors from files.", .params = &file_params};

bool ann_source_at(size_t index, Kind *source) {
    return source_after(&ann_file_source, index, source);
}

static Status inspect_queries(const Dataset *dataset, const FileParams *files, DataShape *shape,
                              Error *error) {
    Vectors queries;
    TRY(source_inspect_file(dataset, files->queries, PART_QUERIES, "n_queries", files->n_queries,
                            &queries, error));
    TRY(vectors_check_pair(files->base, shape->dim, files->queries, queries.dim, error));
    shape->queries = queries.rows;
    Neighbours truth = {0};
    const Status status =
        files->truth ? ids_read(files->truth, queries.rows, &truth, error) : STATUS_OK;
    neighbours_destroy(&truth);
    return status;
}

size_t ann_truth_depth(const cJSON *questions, Mode mode) {
    size_t k = 0;
    for (const cJSON *settings = questions->child; settings; settings = settings->next)
        if (scored_mode(ann_question(settings).modes) == mode)
            k = max_size(k, ann_question(settings).k);
    return k;
}

// An HDF5 file may bring its own queries and truth, for what the config leaves open.
static Status adopt_contents(Dataset *dataset, Error *error) {
    FileParams files;
    settings_fill(dataset->settings, &file_params, &files);
    Contents contents;
    TRY(contents_read(files.base, &contents, error));
    if (contents.queries && !files.queries)
        json_set(dataset->settings, "queries", cJSON_CreateString(files.base));
    if (contents.truth && !files.truth &&
        same_file(files.base, json_text(dataset->settings, "queries")))
        json_set(dataset->settings, "truth", cJSON_CreateString(files.base));
    return STATUS_OK;
}

static Status inspect_files(Dataset *dataset, const cJSON *questions, Error *error) {
    TRY(adopt_contents(dataset, error));
    FileParams files;
    settings_fill(dataset->settings, &file_params, &files);
    if (files.truth && !files.queries)
        return FAIL(error, STATUS_BAD_INPUT,
                    "\"truth\" needs the \"queries\" that it is for; add them");
    TRY(source_inspect_base(dataset, error));
    if (files.queries)
        return inspect_queries(dataset, &files, &dataset->shape, error);
    if (ann_truth_depth(questions, MODE_QUERY) == 0)
        return STATUS_OK;
    const size_t rows = dataset->shape.n;
    const size_t held_out =
        files.n_queries ? files.n_queries : clamp_size(rows / 10, 1, MOST_HELD_OUT);
    if (held_out >= rows)
        return FAIL(error, STATUS_BAD_INPUT,
                    "holding %zu queries out of the %zu rows of %s leaves no points; give "
                    "\"queries\", or lower n_queries",
                    held_out, rows, files.base);
    dataset->shape.n -= held_out;
    dataset->shape.queries = held_out;
    return STATUS_OK;
}

Status ann_inspect(Dataset *dataset, const cJSON *questions, Error *error) {
    TRY(dataset->source.name ? source_inspect_base(dataset, error)
                             : inspect_files(dataset, questions, error));
    dataset->query_k = ann_truth_depth(questions, MODE_QUERY);
    dataset->self_k = ann_truth_depth(questions, MODE_SELF);
    dataset->shape.k = max_size(dataset->query_k, dataset->self_k);
    source_describe(dataset, "queries");
    if (!dataset->source.name)
        cJSON_AddBoolToObject(dataset->description, "held_out",
                              dataset->shape.queries > 0 &&
                                  !*json_text(dataset->settings, "queries"));
    return STATUS_OK;
}

// Moves `count` random rows from a base that is in memory into the queries.
static Status hold_out(size_t count, size_t seed, Vectors *base, Matrix *queries, Error *error) {
    int32_t *chosen = NULL;
    TRY(ALLOCATE(chosen, count, error));
    Random random = random_stream(seed, "held out", 0);
    random_sample(&random, base->rows, count, chosen);
    const Status status = vectors_gather(base, chosen, count, queries, error);
    for (size_t i = 0; i < count; i++) { // the rows after each gap move up
        const size_t first = (size_t)chosen[i] + 1;
        const size_t end = i + 1 < count ? (size_t)chosen[i + 1] : base->rows;
        memmove((char *)base->memory + (first - i - 1) * base->stride, vectors_address(base, first),
                (end - first) * base->stride);
    }
    base->rows -= count;
    free(chosen);
    return status;
}

// A base that loses rows to the queries differs from its file, so it cannot be mapped.
static Status read_files(Dataset *dataset, Keep keep, Vectors *base, Matrix *queries,
                         Error *error) {
    FileParams files;
    settings_fill(dataset->settings, &file_params, &files);
    const DataShape *shape = &dataset->shape;
    const size_t held_out = files.queries ? 0 : shape->queries;
    const ReadRequest request = {files.base, PART_BASE, .most_rows = shape->n + held_out,
                                 .keep = keep, .file = held_out ? NULL : &dataset->file};
    TRY(source_read_vectors(dataset, request, shape->dim, base, error));
    return files.queries ? source_read(dataset, files.queries, PART_QUERIES, shape->queries,
                                       shape->dim, queries, error)
                         : hold_out(held_out, files.seed, base, queries, error);
}

Status ann_read_source(Dataset *dataset, Keep keep, Vectors *base, Matrix *queries, Error *error) {
    if (!dataset->source.descriptor)
        return read_files(dataset, keep, base, queries, error);
    GeneratorParams *params = settings_to_struct(dataset->settings, dataset->source.params);
    Matrix points = {0};
    Status status = generate_base(dataset->source.descriptor, params, &points, error);
    if (status == STATUS_OK)
        status = generate_queries(params, &points, queries, error);
    *base = vectors_adopt(&points);
    free(params);
    return status;
}
