// Reads any binary array, once its format has said where the values lie. Rows of float32, fp16 or
// bytes in this machine's byte order are checked as they are, and mapped if the caller allows that.
// Every other type and order is decoded to doubles on its way to the sink. The checks always go
// through the stream and not the mapping, so a file that shrinks meanwhile gives a plain error.
#include "datasets/array.h"

#include "base/files.h"
#include "base/memory.h"
#include "datasets/layout.h"
#include "datasets/text/lines.h"

#include <string.h>

#define CROP_MARK ".crop_nb_"
#define BLOCK_BYTES (256 * KIB) // stays in the cache between reading and checking

typedef struct {
    InputFile *input;
    Layout layout;
    unsigned char *bytes; // a block of rows, or part of a column
    double *values;       // a row or part of a column, decoded
} ArrayReader;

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
            values[i] = width == 2   ? double_from_half((uint16_t)bits)
                        : width == 4 ? single.value
                                     : wide.value;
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

// ELEMENT_COUNT for a type that vectors cannot have.
static ElementType element_of(StoredType stored) {
    if (stored.bytes == 1)
        return stored.kind == 'u' ? ELEMENT_UINT8 : ELEMENT_INT8;
    if (stored.kind == 'f' && stored.bytes <= sizeof(float))
        return stored.bytes == sizeof(float) ? ELEMENT_FLOAT32 : ELEMENT_FLOAT16;
    return ELEMENT_COUNT;
}

static bool needs_decoding(const Layout *layout, const Sink *sink) {
    return sink->request.part == PART_TRUTH || layout->column_major ||
           element_of(layout->element) == ELEMENT_COUNT ||
           (layout->element.big_endian && layout->element.bytes > 1);
}

static size_t prefix_bytes(const Layout *layout) {
    return layout->dim_before_rows ? sizeof(int32_t) : 0;
}

static Status put_row(ArrayReader *reader, const unsigned char *bytes, size_t row, Sink *sink,
                      Error *error) {
    const Layout *layout = &reader->layout;
    if (layout_check_row(layout, bytes, row, error) != STATUS_OK) {
        error_prefix(error, "%s: ", sink->request.path);
        return STATUS_BAD_INPUT;
    }
    bytes += prefix_bytes(layout);
    if (!needs_decoding(layout, sink))
        return sink_put_elements(sink, bytes, layout->dim, row * layout->dim, error);
    decode(bytes, layout->element, layout->dim, reader->values);
    return sink_put(sink, reader->values, layout->dim, row * layout->dim, 1, error);
}

static Status read_rows(ArrayReader *reader, Sink *sink, Error *error) {
    const Layout *layout = &reader->layout;
    if (layout->element.bytes == 1 && !layout->dim_before_rows && !sink_stores(sink))
        return STATUS_OK; // any byte is a valid value, and the size has been checked
    const size_t row_bytes = layout_row_bytes(layout);
    const size_t block = min_size(divide_up(BLOCK_BYTES, row_bytes), sink->rows);
    TRY(ALLOCATE(reader->bytes, block * row_bytes, error));
    TRY(ALLOCATE(reader->values, layout->dim, error));
    input_seek(reader->input, layout->header_bytes);
    for (size_t first = 0; first < sink->rows; first += block) {
        const size_t count = min_size(block, sink->rows - first);
        TRY(input_read_exactly(reader->input, reader->bytes, count * row_bytes, error));
        for (size_t i = 0; i < count; i++)
            TRY(put_row(reader, reader->bytes + i * row_bytes, first + i, sink, error));
    }
    return STATUS_OK;
}

static Status read_columns(ArrayReader *reader, Sink *sink, Error *error) {
    const Layout *layout = &reader->layout;
    const size_t block = min_size(MAX_DIM, sink->rows);
    TRY(ALLOCATE(reader->bytes, block * layout->element.bytes, error));
    TRY(ALLOCATE(reader->values, block, error));
    for (size_t column = 0; column < layout->dim; column++) {
        input_seek(reader->input,
                   layout->header_bytes + column * layout->rows * layout->element.bytes);
        for (size_t row = 0; row < sink->rows; row += block) {
            const size_t count = min_size(block, sink->rows - row);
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
static FileHead head_alone(const InputFile *input) {
    const char *crop = strstr(path_name(input->path), CROP_MARK);
    return (FileHead){.bytes = input->head,
                      .length = input->head_length,
                      .file_size = input->head_length,
                      .is_text = is_text(input),
                      .cropped_rows = crop ? strtoull(crop + strlen(CROP_MARK), NULL, 10) : 0};
}

bool array_recognises(const InputFile *input, FilePart part) {
    const FileHead head = head_alone(input);
    return format_choose(input->path, &head, part) != NULL;
}

// To measure a gzipped file is to inflate it. For a subset it is enough to see the rows that are
// wanted, if the trailer agrees with the header or each row vouches for the format.
static Status find_size(InputFile *input, const Sink *sink, size_t *size, Error *error) {
    const FileHead head = head_alone(input);
    const ArrayFormat *format = format_choose(input->path, &head, sink->request.part);
    Layout layout;
    if (!input->gzipped || sink->request.part == PART_TRUTH ||
        sink->request.most_rows > MAX_POINTS || !format ||
        layout_parse(format, &head, &layout, error) != STATUS_OK || layout.column_major)
        return input_measure(input, SIZE_MAX, size, error);
    if (layout.dim_before_rows)
        return input_measure(input, layout_bytes(&layout, sink->request.most_rows), size, error);
    const size_t promised = layout_bytes(&layout, layout.rows);
    const size_t wanted = layout_bytes(&layout, sink->request.most_rows);
    const bool trusted = wanted < promised && input_trailer_agrees(input, promised);
    TRY(input_measure(input, trusted ? wanted : SIZE_MAX, size, error));
    if (trusted && *size == wanted)
        *size = promised;
    return STATUS_OK;
}

static Status start_sink(const InputFile *input, const Layout *layout, Sink *sink, Error *error) {
    ElementType element = element_of(layout->element);
    element = element == ELEMENT_COUNT ? ELEMENT_FLOAT32 : element;
    const RowsInFile place = {fileno(input->file), layout->header_bytes + prefix_bytes(layout),
                              layout_row_bytes(layout)};
    if (input->gzipped || needs_decoding(layout, sink) || place.offset % layout->element.bytes != 0)
        return sink_start(sink, layout->rows, layout->dim, element, error);
    return sink_start_in_place(sink, layout->rows, layout->dim, element, place, error);
}

Status array_read(InputFile *input, Sink *sink, Error *error) {
    ArrayReader reader = {.input = input};
    FileHead head = head_alone(input);
    head.of_labels = sink->of_labels;
    TRY(find_size(input, sink, &head.file_size, error));
    TRY(layout_detect(input->path, &head, sink->request.part, &reader.layout, error));
    TRY(start_sink(input, &reader.layout, sink, error));
    const Status status = reader.layout.column_major ? read_columns(&reader, sink, error)
                                                     : read_rows(&reader, sink, error);
    free(reader.bytes);
    free(reader.values);
    return status;
}
