#include "datasets/write.h"

#include "base/float_bits.h"
#include "base/memory.h"
#include "datasets/layout.h"
#include "datasets/output.h"

#include <string.h>

enum { PREFIX_BYTES = 4 };

// Between the values of a text format, or else 0.
static char separator(const char *path) {
    return has_suffix(path, ".csv") ? ',' : has_suffix(path, ".tsv") ? '\t' : '\0';
}

static Status check_name(const char *path, char kind, Error *error) {
    const ArrayFormat *format = format_by_suffix(path);
    kind = kind == 'i' ? 'i' : 'f';
    if (!separator(path) && !(format && strchr(format->kinds, kind)))
        return FAIL(error, STATUS_BAD_INPUT,
                    "cannot write %s to %s; end the name in .npy, .%cvecs, .%cbin, .idx, .csv or "
                    ".tsv, and then perhaps .gz",
                    kind == 'f' ? "floats" : "ids", path, kind, kind);
    return STATUS_OK;
}

bool array_is_named(const char *path) {
    return separator(path) || format_by_suffix(path);
}

Status array_check_writable(const char *path, char kind, Error *error) {
    TRY(check_name(path, kind, error));
    return output_check(path, error);
}

static void write_header(gzFile stream, char between, TableNames names, size_t dim) {
    gzputs(stream, names.row);
    for (size_t column = 1; column <= dim; column++) {
        gzprintf(stream, "%c%s", between, names.column);
        if (dim > 1)
            gzprintf(stream, "_%zu", column);
    }
    gzputc(stream, '\n');
}

// Nine digits tell any float32 from the next.
static void write_rows(gzFile stream, char between, const Layout *layout, char kind,
                       const void *values) {
    for (size_t row = 0; row < layout->rows; row++) {
        gzprintf(stream, "%zu", row);
        for (size_t i = row * layout->dim; i < (row + 1) * layout->dim; i++) {
            if (kind == 'i')
                gzprintf(stream, "%c%d", between, ((const int32_t *)values)[i]);
            else if (kind == 'f')
                gzprintf(stream, "%c%.9g", between, ((const float *)values)[i]);
            else
                gzprintf(stream, "%c%.*g", between, DOUBLE_DIGITS, ((const double *)values)[i]);
        }
        gzputc(stream, '\n');
    }
}

static uint64_t bits_at(char kind, size_t bytes, const void *values, size_t i) {
    if (kind == 'd' && bytes == sizeof(float))
        return float_bits((float)((const double *)values)[i]);
    uint64_t wide = 0;
    uint32_t narrow = 0;
    memcpy(kind == 'd' ? (void *)&wide : &narrow, (const char *)values + i * bytes, bytes);
    return wide | narrow;
}

static void write_binary(gzFile stream, const ArrayFormat *format, Layout *layout, char kind,
                         const void *values, unsigned char *row_bytes) {
    unsigned char header[MOST_WRITTEN_HEADER];
    format->compose(layout, header);
    gzfwrite(header, 1, layout->header_bytes, stream);
    const size_t prefix = layout->dim_before_rows ? PREFIX_BYTES : 0, bytes = layout->element.bytes;
    store_integer(row_bytes, PREFIX_BYTES, false, layout->dim);
    for (size_t row = 0; row < layout->rows; row++) {
        for (size_t d = 0; d < layout->dim; d++)
            store_integer(row_bytes + prefix + d * bytes, bytes, layout->element.big_endian,
                          bits_at(kind, bytes, values, row * layout->dim + d));
        gzfwrite(row_bytes, 1, prefix + layout->dim * bytes, stream);
    }
}

Status array_write_named(const char *path, TableNames names, char kind, const void *values,
                         size_t rows, size_t dim, Error *error) {
    const ArrayFormat *format = format_by_suffix(path); // none for text
    const size_t bytes = kind == 'd' && has_suffix(path, ".npy") ? sizeof(double) : sizeof(float);
    Layout layout = {.rows = rows, .dim = dim, .element = {kind == 'i' ? 'i' : 'f', bytes, false}};
    unsigned char *row_bytes = NULL;
    Output output;
    Status status;
    TRY(check_name(path, kind, error));
    TRY(ALLOCATE(row_bytes, PREFIX_BYTES + dim * bytes, error));
    TRY_OR_DONE(output_open(path, &output, error));
    if (format) {
        write_binary(output.stream, format, &layout, kind, values, row_bytes);
    } else {
        write_header(output.stream, separator(path), names, dim);
        write_rows(output.stream, separator(path), &layout, kind, values);
    }
    TRY_OR_DONE(output_commit(&output, error));
done:
    free(row_bytes);
    return status;
}

Status array_write(const char *path, char kind, const void *values, size_t rows, size_t dim,
                   Error *error) {
    return array_write_named(path, (TableNames){"id", "x"}, kind, values, rows, dim, error);
}
