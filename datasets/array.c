#include "datasets/array.h"

#include "base/memory.h"
#include "datasets/layout.h"

#include <math.h>

typedef struct {
    Input *input;
    Layout layout;
    unsigned char *bytes; // a row, or part of a column
    double *values;       // the same, decoded
} Reader;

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

static Status read_rows(Reader *reader, Sink *sink, Error *error) {
    const Layout *layout = &reader->layout;
    const size_t prefix = layout->dim_before_rows ? sizeof(int32_t) : 0;
    for (size_t row = 0; row < sink->rows; row++) {
        TRY(input_read_exactly(reader->input, reader->bytes, layout_row_bytes(layout), error));
        if (prefix && load_integer(reader->bytes, prefix, false) != layout->dim)
            return FAIL(error, STATUS_BAD_INPUT,
                        "%s: row %zu does not start with the dimension %zu that row 0 has; check "
                        "its format",
                        sink->path, row, layout->dim);
        decode(reader->bytes + prefix, layout->element, layout->dim, reader->values);
        TRY(sink_put(sink, reader->values, layout->dim, row * layout->dim, 1, error));
    }
    return STATUS_OK;
}

static Status read_columns(Reader *reader, Sink *sink, Error *error) {
    const Layout *layout = &reader->layout;
    for (size_t column = 0; column < layout->dim; column++) {
        for (size_t row = 0; row < sink->rows; row += MAX_DIM) {
            const size_t count = min_size(MAX_DIM, sink->rows - row);
            TRY(input_read_exactly(reader->input, reader->bytes, count * layout->element.bytes,
                                   error));
            decode(reader->bytes, layout->element, count, reader->values);
            TRY(sink_put(sink, reader->values, count, row * layout->dim + column, layout->dim,
                         error));
        }
        gzseek(reader->input->stream,
               (z_off_t)((layout->rows - sink->rows) * layout->element.bytes), SEEK_CUR);
    }
    return STATUS_OK;
}

bool array_recognises(const Input *input, Part part) {
    (void)part;
    const FileHead head = {input->head, input->head_length, input->head_length};
    return format_by_suffix(input->path) || format_by_magic(&head);
}

Status array_read(Input *input, Sink *sink, Error *error) {
    Reader reader = {.input = input};
    FileHead head = {.bytes = input->head, .length = input->head_length};
    TRY(input_measure(input, SIZE_MAX, &head.file_size, error));
    TRY(layout_detect(input->path, &head, &reader.layout, error));
    TRY(sink_start(sink, reader.layout.rows, reader.layout.dim, error));
    gzseek(input->stream, (z_off_t)reader.layout.header_bytes, SEEK_SET);
    Status status;
    TRY_OR_DONE(ALLOCATE(reader.bytes, (MAX_DIM + 1) * sizeof(double), error));
    TRY_OR_DONE(ALLOCATE(reader.values, MAX_DIM, error));
    status = reader.layout.column_major ? read_columns(&reader, sink, error)
                                        : read_rows(&reader, sink, error);
done:
    free(reader.bytes);
    free(reader.values);
    return status;
}
