#include "harness/cli/vectors.h"

#include "harness/suites/warnings.h"

static Status read_matrix(const TableParams *params, const char *path, FilePart part,
                          Matrix *matrix, Error *error) {
    const ReadRequest request = {path, part, .params = params, .most_rows = SIZE_MAX,
                                 .keep = KEEP_FLOAT32};
    Vectors vectors = {0};
    const Status status = read_and_warn(&request, &vectors, error);
    *matrix = vectors_matrix(&vectors);
    return status;
}

Status read_given_vectors(const TableParams *params, const char *base_path, Vectors *base,
                          MappedFile *file, const char *queries_path, Matrix *queries,
                          Error *error) {
    TRY(vectors_check_params((const char *const[]){base_path, queries_path, NULL}, params, error));
    const ReadRequest request = {
        base_path,   PART_BASE, .params = params, .most_rows = SIZE_MAX, .keep = KEEP_OWN_TYPE,
        .file = file};
    TRY(read_and_warn(&request, base, error));
    if (!queries_path)
        return STATUS_OK;
    TRY(read_matrix(params, queries_path, PART_QUERIES, queries, error));
    return vectors_check_pair(base_path, base->dim, queries_path, queries->dim, error);
}

Status read_given_matrix(const TableParams *params, const char *path, Matrix *matrix,
                         Error *error) {
    TRY(vectors_check_params((const char *const[]){path, NULL}, params, error));
    return read_matrix(params, path, PART_BASE, matrix, error);
}
