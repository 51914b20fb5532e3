// TEXMEX's .fvecs and .ivecs: each row is its dimension as an int32, and then its values.
#include "datasets/layout.h"

static Status parse(const FileHead *head, char kind, Layout *layout, Error *error) {
    const int32_t dim = head->length < 4 ? 0 : (int32_t)load_integer(head->bytes, 4, false);
    if (dim < 1 || dim > MAX_DIM)
        return FAIL(error, STATUS_BAD_INPUT,
                    "it should start with a dimension from 1 to the limit of 65,536, and starts "
                    "with %d; check its format",
                    dim);
    *layout = (Layout){.rows = divide_up(head->file_size, 4 * ((size_t)dim + 1)),
                       .dim = (size_t)dim,
                       .element = {kind, 4, false},
                       .dim_before_rows = true};
    return STATUS_OK;
}

static Status parse_floats(const FileHead *head, Layout *layout, Error *error) {
    return parse(head, 'f', layout, error);
}

static Status parse_integers(const FileHead *head, Layout *layout, Error *error) {
    return parse(head, 'i', layout, error);
}

// NOLINTNEXTLINE(readability-non-const-parameter): other formats write their header there
static void compose(Layout *layout, unsigned char header[MOST_WRITTEN_HEADER]) {
    (void)header;
    layout->dim_before_rows = true;
}

const ArrayFormat fvecs_format = {"fvecs", ".fvecs", false, "f", parse_floats, compose};
const ArrayFormat ivecs_format = {"ivecs", ".ivecs", false, "i", parse_integers, compose};
