// Reads the input as vectors and as ids. What is accepted has to come out the same when it is only
// checked, kept in its own type, read in part, gzipped, or written as text and read again.
#include "tests/fuzz/fuzz.h"

#include "datasets/read.h"
#include "datasets/write.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <zlib.h>

enum { MOST_REWRITTEN_VALUES = 1000 };

// Whatever is kept comes out as float32 in memory.
static bool read_as(ReadRequest request, Matrix *matrix) {
    MappedFile file = {0};
    request.file = &file;
    Vectors vectors;
    Error error = {{0}};
    const bool kept = request.keep != KEEP_NOTHING;
    const Status status = vectors_read(&request, &vectors, &(ReadWarnings){0}, &error);
    CHECK(status == STATUS_OK || (status != STATUS_FAILED && strstr(error.message, request.path)));
    CHECK(status != STATUS_OK || kept == (vectors.values != NULL));
    *matrix = (Matrix){NULL, vectors.rows, vectors.dim};
    if (status == STATUS_OK && kept)
        CHECK(vectors_gather(&vectors, NULL, vectors.rows, matrix, &error) == STATUS_OK);
    vectors_destroy(&vectors);
    mapped_file_close(&file);
    return status == STATUS_OK;
}

static bool read_vectors(const char *name, size_t most_rows, Keep keep, Matrix *matrix) {
    return read_as((ReadRequest){name, PART_BASE, &no_table_params, most_rows, keep, NULL}, matrix);
}

static void check_same(const char *name, size_t rows, const Matrix *whole) {
    Matrix again;
    CHECK(read_vectors(name, rows, KEEP_OWN_TYPE, &again));
    CHECK(again.rows == min_size(rows, whole->rows) && again.dim == whole->dim);
    CHECK(memcmp(again.values, whole->values, matrix_bytes(&again)) == 0);
    matrix_destroy(&again);
}

static void check_gzipped(const char *name, const char *bytes, size_t size, const Matrix *whole) {
    if (size >= 2 && memcmp(bytes, "\x1f\x8b", 2) == 0)
        return;
    char zipped[32];
    snprintf(zipped, sizeof zipped, "%s%s", name, strstr(name, ".gz") ? "" : ".gz");
    gzFile stream = gzopen(zipped, "wb1e");
    CHECK(stream && gzfwrite(bytes, 1, size, stream) == size && gzclose(stream) == Z_OK);
    check_same(zipped, SIZE_MAX, whole);
    check_same(zipped, divide_up(whole->rows, 2), whole);
}

static void check_rewritten(const char *name, const Matrix *whole) {
    CHECK(array_write(name, 'f', whole->values, whole->rows, whole->dim, &(Error){0}) == STATUS_OK);
    check_same(name, SIZE_MAX, whole);
}

static void check_accepted(const char *name, const char *bytes, size_t size, const Matrix *whole) {
    CHECK(whole->rows > 0 && whole->dim > 0 && whole->dim <= MAX_DIM);
    for (size_t i = 0; i < whole->rows * whole->dim; i++)
        CHECK(isfinite(whole->values[i]));
    Matrix shape;
    CHECK(read_vectors(name, SIZE_MAX, KEEP_NOTHING, &shape));
    CHECK(shape.rows == whole->rows && shape.dim == whole->dim && !shape.values);
    check_same(name, divide_up(whole->rows, 2), whole);
    check_gzipped(name, bytes, size, whole);
    if (whole->rows * whole->dim <= MOST_REWRITTEN_VALUES)
        check_rewritten(size % 2 ? "again.csv" : "again.tsv", whole);
}

static bool try_ids(const char *name) {
    Neighbours ids;
    Error error = {{0}};
    const Status status = ids_read(name, SIZE_MAX, &ids, &error);
    CHECK(status == STATUS_OK ? ids.rows > 0 && ids.k > 0 : strstr(error.message, name) != NULL);
    neighbours_destroy(&ids);
    return status == STATUS_OK;
}

// The size chooses the keys, so that a fuzzer reaches each combination.
static void try_keys(const char *name, size_t size) {
    static const char *const columns[] = {NULL, "1-", "2,1", "x,2-3"};
    const TableParams params = {.separator = (int)(size % 7),
                                .decimal = (int)(size % 3),
                                .header = (HeaderUse)(size / 3 % 3),
                                .footer = size % 5,
                                .columns = columns[size % COUNT_OF(columns)]};
    Matrix vectors;
    if (read_as((ReadRequest){name, PART_BASE, &params, SIZE_MAX, KEEP_FLOAT32, NULL}, &vectors))
        CHECK(vectors.rows > 0);
    matrix_destroy(&vectors);
}

bool fuzz_arrays(const FuzzTarget *target, const char *bytes, size_t size) {
    bool accepted = false;
    sandbox_sparse_vectors = memmem(bytes, size, "coordinate", strlen("coordinate")) != NULL;
    for (const char *const *name = target->files; *name; name++) {
        sandbox_write(*name, bytes, size);
        accepted |= try_ids(*name);
        try_keys(*name, size);
        Matrix vectors;
        if (read_vectors(*name, SIZE_MAX, KEEP_FLOAT32, &vectors)) {
            check_accepted(*name, bytes, size, &vectors);
            accepted = true;
        } else {
            // A subset has checks of its own, since it need not see the whole file.
            matrix_destroy(&vectors);
            read_vectors(*name, 2, KEEP_OWN_TYPE, &vectors);
        }
        matrix_destroy(&vectors);
    }
    sandbox_sparse_vectors = false;
    return accepted;
}
