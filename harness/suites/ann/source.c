// Where a dataset's vectors come from: a generator, or files.
#include "harness/suites/ann/ann.h"

#include "base/files.h"
#include "base/memory.h"
#include "datasets/generator.h"
#include "datasets/read.h"
#include "harness/suites/ann/warnings.h"

#include <string.h>

enum { MOST_HELD_OUT = 10000 };

// A count of 0 was not given.
typedef struct {
    const char *base, *queries, *truth;
    size_t n, n_queries, seed;
} FileParams;

static const Param file_entries[] = {
    {PARAM(FileParams, base, PARAM_PATH, STAGE_DATA), .required = true,
     .help = "The file of points; a dataset has this or a generator"},
    {PARAM(FileParams, queries, PARAM_PATH, STAGE_DATA),
     .automatic_help = "an HDF5 base's own, or rows held out of the base",
     .help = "The file of queries"},
    {PARAM(FileParams, truth, PARAM_PATH, STAGE_DATA),
     .automatic_help = "an HDF5 base's own, or computed",
     .help = "The ids of each query's true neighbours; recomputed if a spot check fails"},
    {PARAM(FileParams, n, PARAM_INTEGER, STAGE_DATA), .least = 1, .most = MAX_POINTS,
     .automatic_help = "all", .help = "Rows to take from the start of the base"},
    {PARAM(FileParams, n_queries, PARAM_INTEGER, STAGE_DATA), .least = 1, .most = MAX_POINTS,
     .automatic_help = "all; or held out, n/10 and at most 10,000", .help = "Queries to take"},
    {PARAM(FileParams, seed, PARAM_INTEGER, STAGE_DATA), .most = MAX_SEED, .fallback.number = 42,
     .help = "Chooses the held-out rows"},
};

static const ParamTable file_params = PARAM_TABLE(FileParams, file_entries);

enum { PATH_ENTRIES = 3 };

const ParamTable ann_subset_params = {file_entries + PATH_ENTRIES,
                                      COUNT_OF(file_entries) - PATH_ENTRIES, sizeof(FileParams)};

const Kind ann_file_source = {.help = "Vectors from files.", .params = &file_params};

bool ann_source_at(size_t index, Kind *source) {
    if (index == 0) {
        *source = ann_file_source;
        return true;
    }
    const Generator *generator = generators[index - 1];
    if (generator)
        *source = (Kind){generator->name, generator->name, generator->help, &generator->params,
                         generator};
    return generator != NULL;
}

static Status inspect_generator(Dataset *dataset, Error *error) {
    GeneratorParams *params = settings_to_struct(dataset->settings, dataset->source.params);
    dataset->shape = (DataShape){.n = params->n, .dim = params->dim, .queries = params->n_queries};
    const Status status = generator_check(dataset->source.descriptor, params, error);
    free(params);
    return status;
}

static Status inspect_file(const char *path, FilePart part, size_t count, Matrix *shape,
                           Error *error) {
    TRY(vectors_read(path, part, count ? count : SIZE_MAX, false, shape, &(Doubts){0}, error));
    if (count > shape->rows)
        return FAIL(error, STATUS_BAD_INPUT, "%s is %zu, but %s has only %zu rows; lower it",
                    part == PART_BASE ? "n" : "n_queries", count, path, shape->rows);
    return STATUS_OK;
}

static Status inspect_queries(const FileParams *files, DataShape *shape, Error *error) {
    Matrix queries;
    TRY(inspect_file(files->queries, PART_QUERIES, files->n_queries, &queries, error));
    TRY(vectors_check_pair(files->base, shape->dim, files->queries, queries.dim, error));
    shape->queries = queries.rows;
    Neighbours truth = {0};
    const Status status =
        files->truth ? ids_read(files->truth, queries.rows, &truth, error) : STATUS_OK;
    neighbours_destroy(&truth);
    return status;
}

static bool asks_queries(const cJSON *questions) {
    for (const cJSON *question = questions->child; question; question = question->next)
        if (ann_question(question).modes == MODE_QUERY)
            return true;
    return false;
}

// An HDF5 file may bring its own queries, truth and metric, for what the config leaves open.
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
    if (json_get(dataset->given, "metric"))
        return STATUS_OK;
    Metric metric;
    TRY(metric_read((const char *const[]){files.base, files.queries, files.truth, NULL}, &metric,
                    error));
    json_set(dataset->settings, "metric", cJSON_CreateString(metric_names[metric]));
    return STATUS_OK;
}

static Status inspect_files(Dataset *dataset, const cJSON *questions, Error *error) {
    TRY(adopt_contents(dataset, error));
    FileParams files;
    settings_fill(dataset->settings, &file_params, &files);
    if (files.truth && !files.queries)
        return FAIL(error, STATUS_BAD_INPUT,
                    "\"truth\" needs the \"queries\" that it is for; add them");
    Matrix base;
    TRY(inspect_file(files.base, PART_BASE, files.n, &base, error));
    dataset->shape = (DataShape){.n = base.rows, .dim = base.dim};
    if (files.queries)
        return inspect_queries(&files, &dataset->shape, error);
    if (!asks_queries(questions))
        return STATUS_OK;
    const size_t held_out =
        files.n_queries ? files.n_queries : clamp_size(base.rows / 10, 1, MOST_HELD_OUT);
    if (held_out >= base.rows)
        return FAIL(error, STATUS_BAD_INPUT,
                    "holding %zu queries out of the %zu rows of %s leaves no points; give "
                    "\"queries\", or lower n_queries",
                    held_out, base.rows, files.base);
    dataset->shape = (DataShape){.n = base.rows - held_out, .dim = base.dim, .queries = held_out};
    return STATUS_OK;
}

// The name, and whatever sets this dataset apart that a caption does not show anyway.
static char *display_name(const Dataset *dataset) {
    static const char *const shown[] = {"n", "dim", "n_queries", NULL};
    const char *name = json_text(dataset->settings, "name");
    if (!*name)
        name = dataset->source.name ? dataset->source.name
                                    : path_name(json_text(dataset->settings, "base"));
    Text text = {0};
    text_add_printable(&text, name);
    for (size_t i = 0; i < dataset->source.params->count; i++) {
        const Param *param = &dataset->source.params->params[i];
        const cJSON *given = json_get(dataset->given, param->name);
        if (given && cJSON_IsNumber(given) && name_index(shown, param->name) < 0 &&
            !setting_is_default(param, given))
            text_add(&text, ", %s %.15g", param->name, given->valuedouble);
    }
    return text_take(&text);
}

static void describe(Dataset *dataset) {
    cJSON *description = dataset->description;
    char *name = display_name(dataset);
    cJSON_AddStringToObject(description, "name", name);
    free(name);
    json_add_size(description, "n", dataset->shape.n);
    json_add_size(description, "dim", dataset->shape.dim);
    json_add_size(description, "queries", dataset->shape.queries);
    cJSON_AddStringToObject(description, "metric", json_text(dataset->settings, "metric"));
    cJSON *params = cJSON_AddObjectToObject(description, "params");
    if (dataset->source.name) {
        cJSON_AddStringToObject(description, "generator", dataset->source.name);
        settings_copy(dataset->settings, dataset->source.params, params);
    } else {
        cJSON_AddBoolToObject(description, "held_out",
                              dataset->shape.queries > 0 &&
                                  !*json_text(dataset->settings, "queries"));
        settings_copy(dataset->given, dataset->source.params, params);
    }
}

Status ann_inspect(Dataset *dataset, const cJSON *questions, Error *error) {
    TRY(dataset->source.name ? inspect_generator(dataset, error)
                             : inspect_files(dataset, questions, error));
    for (const cJSON *question = questions->child; question; question = question->next)
        dataset->shape.k = max_size(dataset->shape.k, ann_question(question).k);
    describe(dataset);
    return STATUS_OK;
}

// Moves `count` random rows from the base into the queries.
static Status hold_out(size_t count, size_t seed, Matrix *base, Matrix *queries, Error *error) {
    int32_t *chosen = NULL;
    TRY(ALLOCATE(chosen, count, error));
    Random random = random_stream(seed, "held out", 0);
    random_sample(&random, base->rows, count, chosen);
    const Status status = matrix_gather(base, chosen, count, queries, error);
    for (size_t row = 0, gone = 0; row < base->rows; row++) {
        if (gone < count && (size_t)chosen[gone] == row)
            gone++;
        else
            memmove(matrix_row(base, row - gone), matrix_row(base, row), base->dim * sizeof(float));
    }
    base->rows -= count;
    free(chosen);
    return status;
}

static Status read_exactly(const char *path, FilePart part, size_t rows, size_t dim,
                           Matrix *vectors, Error *error) {
    TRY(read_and_warn(path, part, rows, vectors, error));
    if (vectors->rows != rows || vectors->dim != dim)
        return FAIL(error, STATUS_BAD_INPUT, "%s has changed since the run began; start it again",
                    path);
    return STATUS_OK;
}

static Status read_files(const FileParams *files, const DataShape *shape, Matrix *base,
                         Matrix *queries, Error *error) {
    TRY(read_exactly(files->base, PART_BASE, shape->n + (files->queries ? 0 : shape->queries),
                     shape->dim, base, error));
    if (files->queries)
        return read_exactly(files->queries, PART_QUERIES, shape->queries, shape->dim, queries,
                            error);
    return hold_out(shape->queries, files->seed, base, queries, error);
}

static Status generate(const Generator *generator, const GeneratorParams *params, Matrix *base,
                       Matrix *queries, Error *error) {
    TRY(generate_base(generator, params, base, error));
    return generate_queries(params, base, queries, error);
}

Status ann_read_source(const Dataset *dataset, Matrix *base, Matrix *queries,
                       const char **truth_path, Error *error) {
    void *params = settings_to_struct(dataset->settings, dataset->source.params);
    const Generator *generator = dataset->source.descriptor;
    *truth_path = generator ? NULL : ((const FileParams *)params)->truth;
    const Status status = generator ? generate(generator, params, base, queries, error)
                                    : read_files(params, &dataset->shape, base, queries, error);
    free(params);
    return status;
}
