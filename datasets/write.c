#include "datasets/write.h"

#include "base/memory.h"
#include "datasets/layout.h"
#include "datasets/output.h"

#include <math.h>
#include <string.h>

enum { ELEMENT_BYTES = 4 };

// Between the values of a text format, or else 0.
static char separator(const char *path) {
    return has_suffix(path, ".csv") ? ',' : has_suffix(path, ".tsv") ? '\t' : '\0';
}

static Status check_name(const char *path, char kind, Error *error) {
    const ArrayFormat *format = format_by_suffix(path);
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

// A first row of 0,1,2 and so on would read like the header that pandas writes.
static bool starts_like_a_header(const Layout *layout, const void *values) {
    for (size_t d = 0; d < layout->dim; d++) {
        const double value = layout->element.kind == 'f' ? (double)((const float *)values)[d]
                                                         : ((const int32_t *)values)[d];
        if (value != (double)d || signbit(value))
            return false;
    }
    return layout->dim > 1;
}

// Nine digits tell any float32 from the next.
static void write_text(gzFile stream, char between, const Layout *layout, const void *values) {
    if (between == ',' && layout->rows > 0 && starts_like_a_header(layout, values))
        gzputc(stream, '+');
    for (size_t i = 0; i < layout->rows * layout->dim; i++) {
        const char end = (i + 1) % layout->dim ? between : '\n';
        if (layout->element.kind == 'f')
            gzprintf(stream, "%.9g%c", ((const float *)values)[i], end);
        else
            gzprintf(stream, "%d%c", ((const int32_t *)values)[i], end);
    }
}

static void write_binary(gzFile stream, const ArrayFormat *format, Layout *layout,
                         const unsigned char *values, unsigned char *row_bytes) {
    unsigned char header[MOST_WRITTEN_HEADER];
    format->compose(layout, header);
    gzfwrite(header, 1, layout->header_bytes, stream);
    const size_t prefix = layout->dim_before_rows ? 1 : 0;
    store_integer(row_bytes, ELEMENT_BYTES, false, layout->dim);
    for (size_t row = 0; row < layout->rows; row++) {
        for (size_t d = 0; d < layout->dim; d++, values += ELEMENT_BYTES) {
            uint32_t bits = 0;
            memcpy(&bits, values, sizeof bits);
            store_integer(row_bytes + (prefix + d) * ELEMENT_BYTES, ELEMENT_BYTES,
                          layout->element.big_endian, bits);
        }
        gzfwrite(row_bytes, ELEMENT_BYTES, prefix + layout->dim, stream);
    }
}

Status array_write(const char *path, char kind, const void *values, size_t rows, size_t dim,
                   Error *error) {
    const ArrayFormat *format = format_by_suffix(path); // none for text
    Layout layout = {.rows = rows, .dim = dim, .element = {kind, ELEMENT_BYTES, false}};
    unsigned char *row_bytes = NULL;
    Output output;
    Status status;
    TRY(check_name(path, kind, error));
    TRY(ALLOCATE(row_bytes, (dim + 1) * ELEMENT_BYTES, error));
    TRY_OR_DONE(output_open(path, &output, error));
    if (format)
        write_binary(output.stream, format, &layout, values, row_bytes);
    else
        write_text(output.stream, separator(path), &layout, values);
    TRY_OR_DONE(output_commit(&output, error));
done:
    free(row_bytes);
    return status;
}
