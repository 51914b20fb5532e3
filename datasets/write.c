#include "datasets/write.h"

#include "base/files.h"
#include "base/memory.h"
#include "datasets/layout.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>
#include <zlib.h>

enum { ELEMENT_BYTES = 4 };

static Status open_draft(const char *path, char kind, Draft *draft, Error *error) {
    const ArrayFormat *format = format_by_suffix(path);
    const bool text = ends_with(path, ".tsv") || ends_with(path, ".tsv.gz");
    if (!text && !(format && strchr(format->kinds, kind)))
        return FAIL(
            error, STATUS_BAD_INPUT,
            "cannot write %s to %s; end the name in .npy, %s, .idx or .tsv, and then perhaps .gz",
            kind == 'f' ? "floats" : "ids", path, kind == 'f' ? ".fvecs" : ".ivecs");
    return draft_open(path, draft, error);
}

Status array_check_writable(const char *path, char kind, Error *error) {
    Draft draft;
    TRY(open_draft(path, kind, &draft, error));
    draft_discard(&draft);
    return STATUS_OK;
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

Status array_write(const char *path, char kind, const void *values, size_t rows, size_t dim,
                   Error *error) {
    const ArrayFormat *format = format_by_suffix(path); // none for TSV
    Layout layout = {.rows = rows, .dim = dim, .element = {kind, ELEMENT_BYTES, false}};
    unsigned char *row_bytes = NULL;
    Draft draft = {0};
    Status status;
    TRY_OR_DONE(ALLOCATE(row_bytes, (dim + 1) * ELEMENT_BYTES, error));
    TRY_OR_DONE(open_draft(path, kind, &draft, error));
    gzFile stream = gzdopen(dup(fileno(draft.stream)), ends_with(path, ".gz") ? "wb" : "wbT");
    if (format)
        write_binary(stream, format, &layout, values, row_bytes);
    else
        write_text(stream, &layout, values);
    int code = Z_OK;
    gzerror(stream, &code);
    if (gzclose(stream) != Z_OK || code != Z_OK)
        TRY_OR_DONE(FAIL(error, STATUS_FAILED, "cannot write %s: %s", path, strerror(errno)));
    TRY_OR_DONE(draft_commit(&draft, error));
done:
    draft_discard(&draft);
    free(row_bytes);
    return status;
}
