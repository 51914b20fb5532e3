#include "datasets/write.h"

#include "base/memory.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>
#include <zlib.h>

enum { ELEMENT_BYTES = 4 };

Status array_writer_open(const char *path, char kind, ArrayWriter *writer, Error *error) {
    *writer = (ArrayWriter){
        .format = format_by_suffix(path), .kind = kind, .gzipped = ends_with(path, ".gz")};
    const bool text = ends_with(path, ".tsv") || ends_with(path, ".tsv.gz");
    if (!text && !(writer->format && strchr(writer->format->kinds, kind)))
        return FAIL(
            error, STATUS_BAD_INPUT,
            "cannot write %s to %s; end the name in .npy, %s, .idx or .tsv, and then perhaps .gz",
            kind == 'f' ? "floats" : "ids", path, kind == 'f' ? ".fvecs" : ".ivecs");
    return draft_open(path, &writer->draft, error);
}

static void write_text(gzFile stream, const Layout *layout, const void *values) {
    for (size_t i = 0; i < layout->rows * layout->dim; i++) {
        const char end = (i + 1) % layout->dim ? '\t' : '\n';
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

Status array_writer_finish(ArrayWriter *writer, const void *values, size_t rows, size_t dim,
                           Error *error) {
    unsigned char *row_bytes = NULL;
    TRY(ALLOCATE(row_bytes, (dim + 1) * ELEMENT_BYTES, error));
    Layout layout = {.rows = rows, .dim = dim, .element = {writer->kind, ELEMENT_BYTES, false}};
    gzFile stream = gzdopen(dup(fileno(writer->draft.stream)), writer->gzipped ? "wb" : "wbT");
    int code = Z_ERRNO;
    if (stream) {
        if (writer->format)
            write_binary(stream, writer->format, &layout, values, row_bytes);
        else
            write_text(stream, &layout, values);
        gzerror(stream, &code);
    }
    const bool whole = gzclose(stream) == Z_OK && code == Z_OK;
    free(row_bytes);
    if (!whole)
        return FAIL(error, STATUS_FAILED, "cannot write %s: %s", writer->draft.path,
                    strerror(errno));
    return draft_commit(&writer->draft, error);
}

void array_writer_discard(ArrayWriter *writer) {
    draft_discard(&writer->draft);
}
