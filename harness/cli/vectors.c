#include "harness/cli/vectors.h"

#include "harness/suites/warnings.h"

#include <string.h>

// Reads one of a command's `paths`. Its other parameters may depend on the data, so the keys of a
// table have to be settled before them.
static Status read_given(const Overrides *overrides, const char *const *paths, ReadRequest request,
                         Vectors *vectors, Error *error) {
    Overrides own = {0};
    for (size_t i = 0; i < overrides->count; i++) {
        Override override = overrides->items[i];
        char *dot = strchr(override.key, '.');
        override.key = dot ? dot + 1 : override.key;
        if (param_find(&table_params, override.key))
            APPEND(own.items, own.count, override);
    }
    cJSON *settings = NULL;
    TableParams params;
    Status status;
    TRY_OR_DONE(
        overrides_settings(&own, "dataset", &(Tables){{&table_params}}, NULL, &settings, error));
    settings_fill(settings, &table_params, &params);
    TRY_OR_DONE(vectors_check_params(paths, &params, error));
    request.params = &params;
    request.most_rows = SIZE_MAX;
    status = read_and_warn(&request, vectors, error);
done:
    free(own.items);
    cJSON_Delete(settings);
    return status;
}

static Status read_matrix(const Overrides *overrides, const char *const *paths, const char *path,
                          FilePart part, Matrix *matrix, Error *error) {
    Vectors vectors = {0};
    const Status status = read_given(
        overrides, paths, (ReadRequest){path, part, .keep = KEEP_FLOAT32}, &vectors, error);
    *matrix = vectors_matrix(&vectors);
    return status;
}

Status read_given_vectors(const Overrides *overrides, const char *base_path, Vectors *base,
                          MappedFile *file, const char *queries_path, Matrix *queries,
                          Error *error) {
    const char *const paths[] = {base_path, queries_path, NULL};
    const ReadRequest request = {base_path, PART_BASE, .keep = KEEP_OWN_TYPE, .file = file};
    TRY(read_given(overrides, paths, request, base, error));
    if (!queries_path)
        return STATUS_OK;
    TRY(read_matrix(overrides, paths, queries_path, PART_QUERIES, queries, error));
    return vectors_check_pair(base_path, base->dim, queries_path, queries->dim, error);
}

Status read_given_matrix(const Overrides *overrides, const char *path, Matrix *matrix,
                         Error *error) {
    return read_matrix(overrides, (const char *const[]){path, NULL}, path, PART_BASE, matrix,
                       error);
}
