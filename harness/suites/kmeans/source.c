// The suite's rows, their true labels, and the rows that arrive after a fit.
#include "harness/suites/kmeans/kmeans.h"

#include "datasets/generator.h"
#include "harness/suites/shared_dataset.h"
#include "harness/suites/warnings.h"

typedef struct {
    SourceParams source;
    size_t n_additions;
} DataParams;

static const Param data_entries[] = {
    SOURCE_PARAMS,
    {PARAM(DataParams, n_additions, PARAM_INTEGER, STAGE_DATA), .most = MAX_POINTS,
     .automatic_help = "all of additions, or none",
     .help = "Rows that arrive after the fit. A generator draws them from new clusters"},
};

const ParamTable kmeans_data_params = PARAM_TABLE(DataParams, data_entries);

// `n` is 0 unless it is given.
typedef struct {
    TableParams table;
    const char *base, *labels, *additions;
    size_t n;
} FileParams;

static const Param file_entries[] = {
    SOURCE_BASE_PARAM(FileParams),
    {PARAM(FileParams, labels, PARAM_PATH, STAGE_DATA),
     .help = "Each point's true cluster, as one integer a row, for the adjusted Rand index"},
    {PARAM(FileParams, additions, PARAM_PATH, STAGE_DATA),
     .help = "The file of rows that arrive after the fit, in their order"},
    SOURCE_ROWS_PARAM(FileParams),
    TABLE_PARAMS,
};

static const ParamTable file_params = PARAM_TABLE(FileParams, file_entries);

bool kmeans_source_at(size_t index, Kind *source) {
    return source_after(&(Kind){.help = "Vectors from files.", .params = &file_params}, index,
                        source);
}

static Status read_labels(const FileParams *files, size_t rows, int32_t **labels, Error *error) {
    return files->labels
               ? source_read_labels(files->labels, files->base, rows, files->n == 0, labels, error)
               : STATUS_OK;
}

static Status inspect_additions(const Dataset *dataset, const FileParams *files, size_t count,
                                DataShape *shape, Error *error) {
    if (!files->additions && count > 0)
        return FAIL(error, STATUS_BAD_INPUT,
                    "n_additions needs the file of \"additions\" that it counts; add it");
    if (!files->additions)
        return STATUS_OK;
    Vectors additions;
    TRY(source_inspect_file(dataset, files->additions, PART_BASE, "n_additions", count, &additions,
                            error));
    if (additions.dim != shape->dim)
        return FAIL(error, STATUS_BAD_INPUT,
                    "%s has %zu dimensions, but the additions in %s have %zu; give additions for "
                    "this base",
                    files->base, shape->dim, files->additions, additions.dim);
    shape->queries = additions.rows;
    return STATUS_OK;
}

static Status inspect_files(Dataset *dataset, size_t additions, Error *error) {
    FileParams files;
    settings_fill(dataset->settings, &file_params, &files);
    TRY(source_adopt_metric(dataset, (const char *const[]){files.base, NULL}, error));
    Vectors base;
    TRY(source_inspect_file(dataset, files.base, PART_BASE, "n", files.n, &base, error));
    dataset->shape = (DataShape){.n = base.rows, .dim = base.dim};
    TRY(inspect_additions(dataset, &files, additions, &dataset->shape, error));
    int32_t *labels = NULL;
    const Status status = read_labels(&files, base.rows, &labels, error);
    free(labels);
    return status;
}

Status kmeans_inspect(Dataset *dataset, const cJSON *questions, Error *error) {
    (void)questions;
    const size_t additions = json_size(dataset->settings, "n_additions");
    if (dataset->source.name) {
        TRY(source_inspect_generator(dataset, error));
        dataset->shape.queries = additions;
    } else {
        TRY(inspect_files(dataset, additions, error));
    }
    if (dataset->shape.n + dataset->shape.queries > MAX_POINTS)
        return FAIL(error, STATUS_BAD_INPUT,
                    "the rows and their additions are past the limit of 2,147,483,647; use fewer");
    source_describe(dataset, "additions");
    return STATUS_OK;
}

typedef struct {
    Matrix base, additions;
    int32_t *labels; // or NULL
} Loaded;

// The next seed gives other clusters of the same kind: topics that the fit has not seen.
static Status generate(const Generator *generator, GeneratorParams *params, size_t additions,
                       Loaded *loaded, Error *error) {
    TRY(generate_base(generator, params, &loaded->base, error));
    TRY(generator->label(params, &loaded->labels, error));
    params->n = additions;
    params->seed++;
    return additions ? generate_base(generator, params, &loaded->additions, error) : STATUS_OK;
}

static Status read_files(const Dataset *dataset, const FileParams *files, Loaded *loaded,
                         Error *error) {
    const DataShape *shape = &dataset->shape;
    TRY(source_read(dataset, files->base, PART_BASE, shape->n, shape->dim, &loaded->base, error));
    if (files->additions)
        TRY(source_read(dataset, files->additions, PART_BASE, shape->queries, shape->dim,
                        &loaded->additions, error));
    return read_labels(files, shape->n, &loaded->labels, error);
}

static void add_fingerprint(Dataset *dataset, const Loaded *loaded) {
    char *of_vectors =
        content_fingerprint(vectors_of(&loaded->base), vectors_of(&loaded->additions));
    source_set_fingerprint(dataset, of_vectors, loaded->labels);
    free(of_vectors);
}

static Status write_shared(const Loaded *loaded, Metric metric, int descriptor, Error *error) {
    const Matrix *base = &loaded->base;
    KmeansData header = {.metric = metric, .n = base->rows, .dim = base->dim};
    SharedDataset out = {descriptor, sizeof header};
    if (loaded->labels)
        TRY(shared_dataset_append(&out, loaded->labels, base->rows * sizeof *loaded->labels,
                                  &header.labels_offset, error));
    TRY(shared_dataset_move(&out, base->values, matrix_bytes(base), &header.rows_offset, error));
    TRY(shared_dataset_place(&out, out.end, loaded->additions.values,
                             matrix_bytes(&loaded->additions), error));
    return shared_dataset_place(&out, 0, &header, sizeof header, error);
}

Status kmeans_load(Dataset *dataset, const cJSON *questions, const RunParams *run,
                   const Device *cpu, int descriptor, Error *error) {
    (void)questions, (void)run, (void)cpu;
    DataParams data;
    settings_fill(dataset->settings, &kmeans_data_params, &data);
    void *params = settings_to_struct(dataset->settings, dataset->source.params);
    const Generator *generator = dataset->source.descriptor;
    Loaded loaded = {0};
    Status status;
    TRY_OR_DONE(generator ? generate(generator, params, dataset->shape.queries, &loaded, error)
                          : read_files(dataset, params, &loaded, error));
    add_fingerprint(dataset, &loaded);
    warn_of_zero_vectors(data.source.metric, vectors_of(&loaded.base), &loaded.additions);
    TRY_OR_DONE(write_shared(&loaded, data.source.metric, descriptor, error));
done:
    matrix_destroy(&loaded.base);
    matrix_destroy(&loaded.additions);
    free(loaded.labels);
    free(params);
    return status;
}
