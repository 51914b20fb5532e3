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
     .automatic_help = "all rows of the file additions, or else 0",
     .help = "The number of rows that can be added after the fit. A generator draws them from new "
             "clusters"},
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
     .help = "The file of true clusters, one integer for each point, for the adjusted Rand index"},
    {PARAM(FileParams, additions, PARAM_PATH, STAGE_DATA),
     .help = "The file of rows to add after the fit, in the order in which they are added"},
    SOURCE_ROWS_PARAM(FileParams),
    TABLE_PARAMS,
};

static const ParamTable file_params = PARAM_TABLE(FileParams, file_entries);

bool kmeans_source_at(size_t index, Kind *source) {
    return source_after(&(Kind){.help = "Vectors from files.", .params = &file_params}, index,
                        source);
}

// A generator draws as many additions as are asked for, and a file may hold more.
static Status inspect_additions(Dataset *dataset, Error *error) {
    const char *path = json_text(dataset->settings, "additions");
    DataShape *shape = &dataset->shape;
    shape->queries = json_size(dataset->settings, "n_additions");
    if (!*path && !dataset->source.name && shape->queries > 0)
        return FAIL(error, STATUS_BAD_INPUT,
                    "n_additions needs the file of \"additions\" that it counts; add it");
    if (!*path)
        return STATUS_OK;
    Vectors additions;
    TRY(source_inspect_file(dataset, path, PART_BASE, "n_additions", shape->queries, &additions,
                            error));
    if (additions.dim != shape->dim)
        return FAIL(
            error, STATUS_BAD_INPUT,
            "%s has %zu dimensions, but the additions in %s have %zu; give additions for this base",
            json_text(dataset->settings, "base"), shape->dim, path, additions.dim);
    shape->queries = additions.rows;
    return STATUS_OK;
}

Status kmeans_inspect(Dataset *dataset, const cJSON *questions, Error *error) {
    (void)questions;
    TRY(source_inspect_base(dataset, error));
    TRY(inspect_additions(dataset, error));
    TRY(source_check_labels(dataset, error));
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

// The labels and the additions. The next seed gives the additions other clusters of the same kind,
// which the fit has not seen.
static Status generate_rest(const Dataset *dataset, Loaded *loaded, Error *error) {
    const Generator *generator = dataset->source.descriptor;
    GeneratorParams *params = settings_to_struct(dataset->settings, dataset->source.params);
    Status status = generator->label(params, &loaded->labels, error);
    params->n = dataset->shape.queries;
    params->seed++;
    if (status == STATUS_OK && params->n > 0)
        status = generate_base(generator, params, &loaded->additions, error);
    free(params);
    return status;
}

static Status read_rest(const Dataset *dataset, Loaded *loaded, Error *error) {
    if (dataset->shape.queries > 0)
        TRY(source_read(dataset, json_text(dataset->settings, "additions"), PART_BASE,
                        dataset->shape.queries, dataset->shape.dim, &loaded->additions, error));
    return source_read_labels(dataset, &loaded->labels, error);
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
    Loaded loaded = {0};
    Status status;
    TRY_OR_DONE(source_load_base(dataset, &loaded.base, error));
    TRY_OR_DONE((dataset->source.name ? generate_rest : read_rest)(dataset, &loaded, error));
    source_set_fingerprint(
        dataset, content_fingerprint(vectors_of(&loaded.base), vectors_of(&loaded.additions)),
        loaded.labels);
    warn_of_zero_vectors(dataset_metric(dataset), vectors_of(&loaded.base), &loaded.additions);
    TRY_OR_DONE(write_shared(&loaded, dataset_metric(dataset), descriptor, error));
done:
    matrix_destroy(&loaded.base);
    matrix_destroy(&loaded.additions);
    free(loaded.labels);
    return status;
}
