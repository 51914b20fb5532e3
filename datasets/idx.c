// IDX, as in MNIST: two zero bytes, a type code, the number of axes and their lengths. Big-endian.
#include "datasets/layout.h"

enum { FIRST_CODE = 0x08, INT32_CODE = 0x0c, FLOAT32_CODE = 0x0d };

static const StoredType elements[] = {{'u', 1, true}, {'i', 1, true}, {0},           {'i', 2, true},
                                      {'i', 4, true}, {'f', 4, true}, {'f', 8, true}};

static Status parse(const FileHead *head, Layout *layout, Error *error) {
    const unsigned char *bytes = head->bytes;
    const size_t type = head->length < 4 ? SIZE_MAX : (size_t)bytes[2] - FIRST_CODE;
    if (type >= COUNT_OF(elements) || !elements[type].kind || bytes[0] != 0 || bytes[1] != 0)
        return FAIL(error, STATUS_UNSUPPORTED,
                    "it does not start as an IDX file does; check its format");
    const size_t axes = bytes[3];
    *layout = (Layout){.dim = 1, .element = elements[type], .header_bytes = 4 + 4 * axes};
    if (axes < (head->of_labels ? 1U : 2U))
        return FAIL(error, STATUS_BAD_INPUT,
                    "it has one value a row, as a file of labels does; give the file of images");
    if (layout->header_bytes > head->length)
        return FAIL(error, STATUS_BAD_INPUT, "its header is cut off; copy it again");
    layout->rows = load_integer(bytes + 4, 4, true);
    for (size_t axis = 1; axis < axes; axis++)
        layout->dim = saturating_product(layout->dim, load_integer(bytes + 4 + 4 * axis, 4, true));
    return STATUS_OK;
}

static void compose(Layout *layout, unsigned char header[MOST_WRITTEN_HEADER]) {
    layout->element.big_endian = true;
    layout->header_bytes = 12;
    store_integer(header, 3, true, layout->element.kind == 'f' ? FLOAT32_CODE : INT32_CODE);
    header[3] = 2;
    store_integer(header + 4, 4, true, layout->rows);
    store_integer(header + 8, 4, true, layout->dim);
}

const ArrayFormat idx_format = {"IDX", ".idx", {0}, "fi", parse, compose};
