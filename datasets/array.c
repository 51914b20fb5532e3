#include "datasets/array.h"

#include "base/files.h"
#include "base/memory.h"
#include "datasets/layout.h"
#include "datasets/text/lines.h"

#include <math.h>
#include <string.h>

#define CROP_MARK ".crop_nb_"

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
                                                               StoredType element, size_t width,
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

static void decode(const unsigned char *bytes, StoredType element, size_t count, double *values) {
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
        if (layout_check_row(layout, reader->bytes, row, error) != STATUS_OK) {
            error_prefix(error, "%s: ", sink->path);
            return STATUS_BAD_INPUT;
        }
        decode(reader->bytes + prefix, layout->element, layout->dim, reader->values);
        TRY(sink_put(sink, reader->values, layout->dim, row * layout->dim, 1, error));
    }
    return STATUS_OK;
}

static Status read_columns(Reader *reader, Sink *sink, Error *error) {
    const Layout *layout = &reader->layout;
    for (size_t column = 0; column < layout->dim; column++) {
        input_seek(reader->input,
                   layout->header_bytes + column * layout->rows * layout->element.bytes);
        for (size_t row = 0; row < sink->rows; row += MAX_DIM) {
            const size_t count = min_size(MAX_DIM, sink->rows - row);
            TRY(input_read_exactly(reader->input, reader->bytes, count * layout->element.bytes,
                                   error));
            decode(reader->bytes, layout->element, count, reader->values);
            TRY(sink_put(sink, reader->values, count, row * layout->dim + column, layout->dim,
                         error));
        }
    }
    return STATUS_OK;
}

// All that is known of a file before it is measured.
static FileHead head_alone(const Input *input) {
    const char *crop = strstr(path_name(input->path), CROP_MARK);
    return (FileHead){.bytes = input->head,
                      .length = input->head_length,
                      .file_size = input->head_length,
                      .is_text = is_text(input),
                      .cropped_rows = crop ? strtoull(crop + strlen(CROP_MARK), NULL, 10) : 0};
}

bool array_recognises(const Input *input, FilePart part) {
    const FileHead head = head_alone(input);
    return format_choose(input->path, &head, part) != NULL;
}

// To measure a gzipped file is to inflate it. For a subset it is enough to see the rows that are
// wanted, if the trailer agrees with the header or each row vouches for the format.
static Status find_size(Input *input, const Sink *sink, size_t *size, Error *error) {
    const FileHead head = head_alone(input);
    const ArrayFormat *format = format_choose(input->path, &head, sink->part);
    Layout layout;
    if (!input->gzipped || sink->part == PART_TRUTH || sink->most_rows > MAX_POINTS || !format ||
        layout_parse(format, &head, &layout, error) != STATUS_OK || layout.column_major)
        return input_measure(input, SIZE_MAX, size, error);
    if (layout.dim_before_rows)
        return input_measure(input, layout_bytes(&layout, sink->most_rows), size, error);
    const size_t promised = layout_bytes(&layout, layout.rows);
    const size_t wanted = layout_bytes(&layout, sink->most_rows);
    const bool trusted = wanted < promised && input_trailer_agrees(input, promised);
    TRY(input_measure(input, trusted ? wanted : SIZE_MAX, size, error));
    if (trusted && *size == wanted)
        *size = promised;
    return STATUS_OK;
}

Status array_read(Input *input, Sink *sink, Error *error) {
    Reader reader = {.input = input};
    FileHead head = head_alone(input);
    head.of_labels = sink->of_labels;
    TRY(find_size(input, sink, &head.file_size, error));
    TRY(layout_detect(input->path, &head, sink->part, &reader.layout, error));
    TRY(sink_start(sink, reader.layout.rows, reader.layout.dim, error));
    input_seek(input, reader.layout.header_bytes);
    Status status;
    const size_t at_once = reader.layout.column_major ? min_size(MAX_DIM, sink->rows) : sink->dim;
    TRY_OR_DONE(ALLOCATE(reader.bytes, (at_once + 1) * sizeof(double), error));
    TRY_OR_DONE(ALLOCATE(reader.values, at_once, error));
    status = reader.layout.column_major ? read_columns(&reader, sink, error)
                                        : read_rows(&reader, sink, error);
done:
    free(reader.bytes);
    free(reader.values);
    return status;
}
