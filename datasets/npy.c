// NumPy's .npy, versions 1 to 3: a magic string, then a Python dictionary that describes the array.
#include "datasets/layout.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char magic[] = "\x93NUMPY";
enum { MAGIC_BYTES = sizeof magic - 1, LENGTH_OFFSET = MAGIC_BYTES + 2 };

// What follows `key` and its colon, or "" if the header lacks it.
static const char *value_of(const char *header, const char *end, const char *key) {
    const char *at = memmem(header, (size_t)(end - header), key, strlen(key));
    if (!at)
        return "";
    at += strlen(key);
    at += strspn(at, "'\" ");
    return *at == ':' ? at + 1 + strspn(at + 1, " ") : "";
}

static Status parse_element(const char *text, StoredType *element, Error *error) {
    const bool readable = strnlen(text, 5) == 5 && strchr("'\"", text[0]) &&
                          strchr("<>|=", text[1]) && strchr("fiu", text[2]) &&
                          strchr(text[2] == 'f' ? "248" : "1248", text[3]) && text[4] == text[0];
    if (!readable)
        return FAIL(error, STATUS_BAD_INPUT,
                    "its dtype %.*s is not a float or integer type; save array.astype('float32')",
                    (int)min_size(strcspn(text, ",\n"), 32), text);
    *element = (StoredType){text[2], (size_t)(text[3] - '0'), text[1] == '>'};
    return STATUS_OK;
}

// Axes after the first are flattened, as for a stack of images.
static Status parse_shape(const char *text, size_t least_axes, Layout *layout, Error *error) {
    size_t axes = 0;
    layout->dim = 1;
    for (text += *text == '('; *text >= '0' && *text <= '9'; axes++) {
        char *end = NULL;
        const size_t length = strtoull(text, &end, 10);
        if (axes == 0)
            layout->rows = length;
        else
            layout->dim = saturating_product(layout->dim, length);
        text = end + strspn(end, "L, ");
    }
    if (*text != ')')
        return FAIL(error, STATUS_BAD_INPUT,
                    "its header has no readable shape; save it again with numpy.save");
    if (axes < least_axes)
        return FAIL(error, STATUS_BAD_INPUT,
                    "its array is not rows x dimensions; save array.reshape(1, -1) for one vector, "
                    "or reshape(-1, 1) for one dimension");
    if (axes > 2 && layout->column_major)
        return FAIL(error, STATUS_BAD_INPUT,
                    "it has %zu axes in Fortran order; save array.reshape(len(array), -1)", axes);
    return STATUS_OK;
}

static Status parse(const FileHead *head, Layout *layout, Error *error) {
    if (head->length < LENGTH_OFFSET + 4 || memcmp(head->bytes, magic, MAGIC_BYTES) != 0)
        return FAIL(error, STATUS_UNSUPPORTED,
                    "it does not start as a .npy file does; save one array with numpy.save");
    const unsigned version = head->bytes[MAGIC_BYTES];
    if (version < 1 || version > 3)
        return FAIL(error, STATUS_BAD_INPUT,
                    ".npy version %u is not one of 1 to 3; save it again with numpy.save", version);
    const size_t length_bytes = version == 1 ? 2 : 4, start = LENGTH_OFFSET + length_bytes;
    layout->header_bytes = start + load_integer(head->bytes + LENGTH_OFFSET, length_bytes, false);
    if (layout->header_bytes > head->length)
        return FAIL(error, STATUS_BAD_INPUT, "its header is cut off or damaged; copy it again");
    const char *header = (const char *)head->bytes + start,
               *end = (const char *)head->bytes + layout->header_bytes;
    const char order = *value_of(header, end, "fortran_order");
    if (order != 'T' && order != 'F')
        return FAIL(
            error, STATUS_BAD_INPUT,
            "its header does not give the order of the values; save it again with numpy.save");
    layout->column_major = order == 'T';
    TRY(parse_element(value_of(header, end, "descr"), &layout->element, error));
    return parse_shape(value_of(header, end, "shape"), head->of_labels ? 1 : 2, layout, error);
}

static void compose(Layout *layout, unsigned char header[MOST_WRITTEN_HEADER]) {
    enum { START = LENGTH_OFFSET + 2, LENGTH = MOST_WRITTEN_HEADER - START };
    layout->header_bytes = MOST_WRITTEN_HEADER;
    memset(header, ' ', MOST_WRITTEN_HEADER);
    memcpy(header, magic, MAGIC_BYTES);
    store_integer(header + MAGIC_BYTES, 2, false, 1); // version 1.0
    store_integer(header + LENGTH_OFFSET, 2, false, LENGTH);
    const int used =
        snprintf((char *)header + START, LENGTH,
                 "{'descr': '<%c%zu', 'fortran_order': False, 'shape': (%zu, %zu), }",
                 layout->element.kind, layout->element.bytes, layout->rows, layout->dim);
    header[START + used] = ' ';
    header[MOST_WRITTEN_HEADER - 1] = '\n';
}

const ArrayFormat npy_format = {"npy", ".npy", {0}, "fi", parse, compose};
