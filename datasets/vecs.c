// TEXMEX's .fvecs, .ivecs and .bvecs: each row is its dimension as an int32, and then its values.
#include "datasets/layout.h"

static Status parse(const FileHead *head, Layout *layout, Error *error) {
    const int32_t dim = head->length < 4 ? 0 : (int32_t)load_integer(head->bytes, 4, false);
    if (dim < 1 || dim > MAX_DIM)
        return FAIL(error, STATUS_BAD_INPUT,
                    "it should start with a dimension from 1 to the limit of 65,536, and starts "
                    "with %d; check its format",
                    dim);
    layout->dim = (size_t)dim;
    layout->dim_before_rows = true;
    const size_t row_bytes = layout_row_bytes(layout);
    layout->rows = divide_up(head->file_size, row_bytes);
    // The size alone fits too many files of other formats.
    for (size_t row = 1; row < head->length / row_bytes; row++)
        TRY(layout_check_row(layout, head->bytes + row * row_bytes, row, error));
    return STATUS_OK;
}

// NOLINTNEXTLINE(readability-non-const-parameter): other formats write their header there
static void compose(Layout *layout, unsigned char header[MOST_WRITTEN_HEADER]) {
    (void)header;
    layout->dim_before_rows = true;
}

const ArrayFormat fvecs_format = {"fvecs", ".fvecs", {'f', 4, false}, "f", parse, compose};
const ArrayFormat ivecs_format = {"ivecs", ".ivecs", {'i', 4, false}, "i", parse, compose};
const ArrayFormat bvecs_format = {"bvecs", ".bvecs", {'u', 1, false}, "", parse, NULL};
