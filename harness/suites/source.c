#include "harness/suites/source.h"

#include "base/files.h"
#include "datasets/generator.h"
#include "harness/suites/warnings.h"

#define XXH_STATIC_LINKING_ONLY // for a state on the stack
#include <xxhash.h>

bool source_after(const Kind *files, size_t index, Kind *source) {
    if (index == 0) {
        *source = *files;
        return true;
    }
    const Generator *generator = generators[index - 1];
    if (generator)
        *source = (Kind){generator->name, generator->name, generator->help, &generator->params,
                         .descriptor = generator};
    return generator != NULL;
}

static Status inspect_generator(Dataset *dataset, Error *error) {
    GeneratorParams *params = settings_to_struct(dataset->settings, dataset->source.params);
    dataset->shape = (DataShape){.n = params->n, .dim = params->dim, .queries = params->n_queries};
    const Status status = generator_check(dataset->source.descriptor, params, error);
    free(params);
    return status;
}

// The file that this parameter names, or NULL.
static const char *path_of(const Dataset *dataset, const char *name) {
    return cJSON_GetStringValue(json_get(dataset->settings, name));
}

static TableParams table_params_of(const Dataset *dataset) {
    TableParams params;
    settings_fill(dataset->settings, &table_params, &params);
    return params;
}

Status source_inspect_file(const Dataset *dataset, const char *path, FilePart part,
                           const char *count_name, size_t count, Vectors *shape, Error *error) {
    const TableParams params = table_params_of(dataset);
    const char *queries = path_of(dataset, "queries");
    const char *const paths[] = {path_of(dataset, "base"),
                                 queries ? queries : path_of(dataset, "additions"), NULL};
    TRY(vectors_check_params(paths, &params, error));
    const ReadRequest request = {path, part, &params, count ? count : SIZE_MAX, KEEP_NOTHING, NULL};
    TRY(vectors_read(&request, shape, &(ReadWarnings){0}, error));
    if (count > shape->rows)
        return FAIL(error, STATUS_BAD_INPUT, "%s is %zu, but %s has only %zu rows; lower it",
                    count_name, count, path, shape->rows);
    return STATUS_OK;
}

// Unless the config gives a metric, takes the one that the dataset's files name.
static Status adopt_metric(Dataset *dataset, Error *error) {
    if (json_get(dataset->given, "metric"))
        return STATUS_OK;
    const char *const paths[] = {path_of(dataset, "base"), path_of(dataset, "queries"),
                                 path_of(dataset, "truth"), NULL};
    Metric metric;
    TRY(metric_read(paths, &metric, error));
    json_set(dataset->settings, "metric", cJSON_CreateString(metric_names[metric]));
    return STATUS_OK;
}

Status source_inspect_base(Dataset *dataset, Error *error) {
    if (dataset->source.name)
        return inspect_generator(dataset, error);
    TRY(adopt_metric(dataset, error));
    Vectors base;
    TRY(source_inspect_file(dataset, path_of(dataset, "base"), PART_BASE, "n",
                            json_size(dataset->settings, "n"), &base, error));
    dataset->shape = (DataShape){.n = base.rows, .dim = base.dim};
    dataset->element = base.element;
    dataset->row_gap = base.stride - base.dim * element_bytes(base.element);
    return STATUS_OK;
}

// The name, and whatever sets this dataset apart that a caption does not show anyway.
static char *display_name(const Dataset *dataset) {
    static const char *const shown[] = {"n", "dim", "n_queries", NULL};
    const char *name = json_text(dataset->settings, "name");
    const char *file = *json_text(dataset->settings, "base") ? "base" : "graph";
    if (!*name)
        name = dataset->source.name ? dataset->source.name
                                    : path_name(json_text(dataset->settings, file));
    Text text = {0};
    text_add_printable(&text, name);
    for (size_t i = 0; i < dataset->source.params->count; i++) {
        const Param *param = &dataset->source.params->params[i];
        const cJSON *given = json_get(dataset->given, param->name);
        if (given && cJSON_IsNumber(given) && name_index(shown, param->name) < 0 &&
            !setting_is_default(param, given))
            text_add(&text, ", %s %.15g", param->name, given->valuedouble);
    }
    if (*json_text(dataset->given, "base") && json_get(dataset->given, "columns")) {
        text_add(&text, ", columns ");
        text_add_printable(&text, json_text(dataset->given, "columns"));
    }
    return text_take(&text);
}

void source_describe(Dataset *dataset, const char *others) {
    cJSON *description = dataset->description;
    char *name = display_name(dataset);
    cJSON_AddStringToObject(description, "name", name);
    free(name);
    json_add_size(description, "n", dataset->shape.n);
    json_add_size(description, "dim", dataset->shape.dim);
    json_add_size(description, others, dataset->shape.queries);
    cJSON_AddStringToObject(description, "metric", json_text(dataset->settings, "metric"));
    settings_copy(dataset->source.name ? dataset->settings : dataset->given, dataset->source.params,
                  cJSON_AddObjectToObject(description, "params"));
    if (dataset->source.name)
        cJSON_AddStringToObject(description, "generator", dataset->source.name);
}

Status source_read_vectors(const Dataset *dataset, ReadRequest request, size_t dim,
                           Vectors *vectors, Error *error) {
    const TableParams params = table_params_of(dataset);
    request.params = &params;
    TRY(read_and_warn(&request, vectors, error));
    if (vectors->rows != request.most_rows || vectors->dim != dim)
        return FAIL(error, STATUS_BAD_INPUT, "%s has changed since the run began; start it again",
                    request.path);
    return STATUS_OK;
}

Status source_read(const Dataset *dataset, const char *path, FilePart part, size_t rows, size_t dim,
                   Matrix *matrix, Error *error) {
    const ReadRequest request = {path, part, .most_rows = rows, .keep = KEEP_FLOAT32};
    Vectors vectors = {0};
    const Status status = source_read_vectors(dataset, request, dim, &vectors, error);
    *matrix = vectors_matrix(&vectors);
    return status;
}

Status source_load_base(const Dataset *dataset, Matrix *base, Error *error) {
    if (!dataset->source.name)
        return source_read(dataset, path_of(dataset, "base"), PART_BASE, dataset->shape.n,
                           dataset->shape.dim, base, error);
    GeneratorParams *params = settings_to_struct(dataset->settings, dataset->source.params);
    const Status status = generate_base(dataset->source.descriptor, params, base, error);
    free(params);
    return status;
}

// Where the config takes all rows of a file, it must have no more labels than rows either.
Status source_read_labels(const Dataset *dataset, int32_t **labels, Error *error) {
    const char *path = path_of(dataset, "labels"), *base = path_of(dataset, "base");
    if (!path)
        return STATUS_OK;
    const size_t rows = dataset->shape.n;
    size_t count = 0;
    TRY(labels_read(path, json_size(dataset->settings, "n") ? rows : SIZE_MAX, labels, &count,
                    error));
    if (count != rows)
        return FAIL(error, STATUS_BAD_INPUT,
                    "%s has %zu labels, for the %zu rows of %s; give one label a row", path, count,
                    rows, base ? base : path_of(dataset, "graph"));
    return STATUS_OK;
}

Status source_check_labels(const Dataset *dataset, Error *error) {
    int32_t *labels = NULL;
    const Status status = source_read_labels(dataset, &labels, error);
    free(labels);
    return status;
}

void source_set_fingerprint(Dataset *dataset, Phrase fingerprint, const int32_t *labels) {
    if (labels && !dataset->source.name)
        fingerprint =
            phrase("%s-%016llx", fingerprint.text,
                   (unsigned long long)XXH3_64bits(labels, dataset->shape.n * sizeof *labels));
    cJSON_AddStringToObject(dataset->description, "fingerprint", fingerprint.text);
}

static XXH128_hash_t hash_as_float32(const Vectors *vectors, XXH64_hash_t seed) {
    if (vectors_are_matrix(vectors))
        return XXH3_128bits_withSeed(vectors->values, vectors_bytes(vectors), seed);
    float buffer[MAX_DIM];
    XXH3_state_t state = {0};
    XXH3_128bits_reset_withSeed(&state, seed);
    for (size_t row = 0; row < vectors->rows; row++)
        XXH3_128bits_update(&state, vectors_row(vectors, row, buffer),
                            vectors->dim * sizeof(float));
    return XXH3_128bits_digest(&state);
}

Phrase content_fingerprint(Vectors base, Vectors queries) {
    const XXH128_hash_t of_base = hash_as_float32(&base, base.dim);
    const XXH128_hash_t of_queries = hash_as_float32(&queries, of_base.low64);
    return phrase("%016llx%016llx", (unsigned long long)(of_base.high64 ^ of_queries.high64),
                  (unsigned long long)of_queries.low64);
}

void source_add_caption(const cJSON *row, Text *text) {
    const cJSON *dataset = json_get(row, "dataset");
    if (*json_text(dataset, "name"))
        text_add(text, "%s: ", json_text(dataset, "name"));
    text_add(text, "%s × %zu, %s", phrase_grouped((double)json_size(dataset, "n"), 0).text,
             json_size(dataset, "dim"), json_text(dataset, "metric"));
}
