#include "datasets/read.h"

#include "base/memory.h"
#include "datasets/layout.h"

#include <errno.h>
#include <math.h>
#include <string.h>
#include <sys/stat.h>
#include <zlib.h>

// Holds any header, and the longest row.
#define BUFFER_BYTES MIB

// Rounding by this share of the data's spread starts to reorder neighbours.
#define BLUR_SHARE 1e-4

typedef struct {
    const char *path;
    gzFile stream; // zlib passes a plain file through
    unsigned char *buffer;
    double *values;
    Layout layout;
    size_t rows; // that are wanted

    // Of the values that float32 had to round: the first in each column, the furthest that any lies
    // from its column's first, and the largest rounding.
    double *anchors, spread, rounding;
} Reader;

// Where values go. With neither array they are only checked.
typedef struct {
    float *floats;
    int32_t *ids;
} Sink;

static Status read_some(Reader *reader, size_t most, size_t *length, Error *error) {
    const int count = gzread(reader->stream, reader->buffer, (unsigned)most);
    int code = Z_OK;
    const char *cause = gzerror(reader->stream, &code); // starts with the path
    if (count < 0 || code != Z_OK)
        return FAIL(error, STATUS_BAD_INPUT, "%s; the file is damaged or cut off, so copy it again",
                    cause);
    *length = (size_t)count;
    return STATUS_OK;
}

static Status read_exactly(Reader *reader, size_t bytes, Error *error) {
    size_t length = 0;
    TRY(read_some(reader, bytes, &length, error));
    if (length < bytes)
        return FAIL(error, STATUS_BAD_INPUT,
                    "%s shrank while it was being read; try again once it is written",
                    reader->path);
    return STATUS_OK;
}

// A gzip trailer has the size only modulo 2^32 and only of the last member, so this counts.
static Status count_bytes(Reader *reader, size_t *size, Error *error) {
    *size = 0;
    for (size_t length = 1; length > 0; *size += length)
        TRY(read_some(reader, BUFFER_BYTES, &length, error));
    gzrewind(reader->stream);
    return STATUS_OK;
}

static Status reader_open(const char *path, size_t most_rows, Reader *reader, Error *error) {
    *reader = (Reader){.path = path};
    struct stat facts = {0};
    if (stat(path, &facts) == 0 && !S_ISREG(facts.st_mode))
        return FAIL(error, STATUS_BAD_INPUT, "%s is not a plain file; give a file of vectors",
                    path);
    reader->stream = gzopen(path, "rbe");
    if (!reader->stream)
        return FAIL(error, STATUS_BAD_INPUT,
                    "cannot read %s: %s; check the path and its permissions", path,
                    strerror(errno));
    gzbuffer(reader->stream, 128 * KIB);
    TRY(ALLOCATE(reader->buffer, BUFFER_BYTES + 1, error));
    TRY(ALLOCATE(reader->values, MAX_DIM, error));
    TRY(ALLOCATE(reader->anchors, MAX_DIM, error));

    FileHead head = {.bytes = reader->buffer, .file_size = (size_t)facts.st_size};
    if (!gzdirect(reader->stream))
        TRY(count_bytes(reader, &head.file_size, error));
    TRY(read_some(reader, BUFFER_BYTES, &head.length, error));
    reader->buffer[head.length] = '\0';
    TRY(layout_detect(path, &head, &reader->layout, error));
    reader->rows = min_size(most_rows, reader->layout.rows);
    gzrewind(reader->stream);
    return read_exactly(reader, reader->layout.header_bytes, error);
}

static void reader_close(Reader *reader) {
    if (reader->stream)
        gzclose(reader->stream);
    free(reader->buffer);
    free(reader->values);
    free(reader->anchors);
}

static double from_half(uint64_t bits) {
    const int exponent = (int)(bits >> 10 & 0x1f);
    const double fraction = (double)(bits & 0x3ff);
    double magnitude = exponent == 0 ? ldexp(fraction, -24) : ldexp(1024 + fraction, exponent - 25);
    if (exponent == 0x1f)
        magnitude = fraction == 0 ? INFINITY : NAN;
    return bits & 0x8000 ? -magnitude : magnitude;
}

// Always inlined, so that each width gets its own fast loop.
static inline __attribute__((always_inline)) void decode_width(const unsigned char *bytes,
                                                               Element element, size_t width,
                                                               size_t count, double *values) {
    for (size_t i = 0; i < count; i++) {
        const uint64_t bits = load_integer(bytes + i * width, width, element.big_endian);
        const uint64_t sign = (uint64_t)1 << (8 * width - 1);
        const union {
            uint32_t bits;
            float value;
        } single = {(uint32_t)bits};
        const union {
            uint64_t bits;
            double value;
        } wide = {bits};
        if (element.kind == 'f')
            values[i] = width == 2 ? from_half(bits) : width == 4 ? single.value : wide.value;
        else
            values[i] =
                element.kind == 'u' ? (double)bits : (double)(int64_t)((bits ^ sign) - sign);
    }
}

static void decode(const unsigned char *bytes, Element element, size_t count, double *values) {
    if (element.bytes == 1)
        decode_width(bytes, element, 1, count, values);
    else if (element.bytes == 4)
        decode_width(bytes, element, 4, count, values);
    else
        decode_width(bytes, element, clamp_size(element.bytes, 2, 8), count, values);
}

static Status refuse_value(const Reader *reader, double value, size_t index, const char *mend,
                           Error *error) {
    const char *name = isnan(value) ? "NaN" : isinf(value) ? "infinity" : NULL;
    if (name)
        error_set(error, "%s; remove that row or replace the value", name);
    else
        error_set(error, "%g, %s", value, mend);
    error_prefix(error, "%s: row %zu, column %zu (counting from 0) is ", reader->path,
                 index / reader->layout.dim, index % reader->layout.dim);
    return STATUS_BAD_INPUT;
}

static void note_rounding(Reader *reader, size_t column, double value) {
    if (reader->anchors[column] == 0)
        reader->anchors[column] = value;
    reader->spread = fmax(reader->spread, fabs(value - reader->anchors[column]));
    reader->rounding = fmax(reader->rounding, fabs(value - (float)value));
}

// Delivers `count` decoded values to the places `first`, `first + stride` and so on.
static Status deliver(Reader *reader, Sink sink, size_t first, size_t stride, size_t count,
                      Error *error) {
    for (size_t i = 0, index = first; i < count; i++, index += stride) {
        const double value = reader->values[i];
        if (sink.ids && !(value >= INT32_MIN && value <= INT32_MAX && value == floor(value)))
            return refuse_value(reader, value, index, "which is no id; give a file of ids", error);
        if (!isfinite((float)value))
            return refuse_value(reader, value, index, "too large for float32; scale the data down",
                                error);
        if (value != (float)value)
            note_rounding(reader, index % reader->layout.dim, value);
        if (sink.ids)
            sink.ids[index] = (int32_t)value;
        if (sink.floats)
            sink.floats[index] = (float)value;
    }
    return STATUS_OK;
}

static Status read_rows(Reader *reader, Sink sink, Error *error) {
    const Layout *layout = &reader->layout;
    const size_t prefix = layout->dim_before_rows ? sizeof(int32_t) : 0;
    for (size_t row = 0; row < reader->rows; row++) {
        TRY(read_exactly(reader, prefix + layout->dim * layout->element.bytes, error));
        if (prefix && load_integer(reader->buffer, prefix, false) != layout->dim)
            return FAIL(error, STATUS_BAD_INPUT,
                        "%s: row %zu does not start with the dimension %zu that row 0 has; check "
                        "its format",
                        reader->path, row, layout->dim);
        decode(reader->buffer + prefix, layout->element, layout->dim, reader->values);
        TRY(deliver(reader, sink, row * layout->dim, 1, layout->dim, error));
    }
    return STATUS_OK;
}

static Status read_columns(Reader *reader, Sink sink, Error *error) {
    const Layout *layout = &reader->layout;
    for (size_t column = 0; column < layout->dim; column++) {
        for (size_t row = 0; row < reader->rows; row += MAX_DIM) {
            const size_t count = min_size(MAX_DIM, reader->rows - row);
            TRY(read_exactly(reader, count * layout->element.bytes, error));
            decode(reader->buffer, layout->element, count, reader->values);
            TRY(deliver(reader, sink, row * layout->dim + column, layout->dim, count, error));
        }
        gzseek(reader->stream, (z_off_t)((layout->rows - reader->rows) * layout->element.bytes),
               SEEK_CUR);
    }
    return STATUS_OK;
}

static Status read_values(Reader *reader, Sink sink, Error *error) {
    return reader->layout.column_major ? read_columns(reader, sink, error)
                                       : read_rows(reader, sink, error);
}

Status vectors_read(const char *path, size_t most_rows, bool keep, Matrix *vectors, bool *blurred,
                    Error *error) {
    Reader reader;
    Status status;
    *vectors = (Matrix){0};
    TRY_OR_DONE(reader_open(path, most_rows, &reader, error));
    *vectors = (Matrix){NULL, reader.rows, reader.layout.dim};
    if (keep)
        TRY_OR_DONE(matrix_create(reader.rows, reader.layout.dim, vectors, error));
    TRY_OR_DONE(read_values(&reader, (Sink){.floats = vectors->values}, error));
    *blurred = reader.spread > 0 && reader.rounding > BLUR_SHARE * reader.spread;
done:
    reader_close(&reader);
    return status;
}

Status ids_read(const char *path, size_t most_rows, Neighbours *ids, Error *error) {
    Reader reader;
    Status status;
    *ids = (Neighbours){0};
    TRY_OR_DONE(reader_open(path, most_rows, &reader, error));
    *ids = (Neighbours){.rows = reader.rows, .k = reader.layout.dim};
    TRY_OR_DONE(ALLOCATE(ids->ids, ids->rows * ids->k, error));
    TRY_OR_DONE(read_values(&reader, (Sink){.ids = ids->ids}, error));
done:
    reader_close(&reader);
    return status;
}

Status vectors_check_pair(const char *base_path, size_t base_dim, const char *queries_path,
                          size_t queries_dim, Error *error) {
    if (base_dim == queries_dim)
        return STATUS_OK;
    return FAIL(error, STATUS_BAD_INPUT,
                "%s has %zu dimensions, but the queries in %s have %zu; give queries for this base",
                base_path, base_dim, queries_path, queries_dim);
}
