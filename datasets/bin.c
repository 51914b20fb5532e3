// The files of big-ann-benchmarks: the rows and the dimension as two uint32 or two uint64, and then
// the values. In its truth, as many float32 distances may follow the ids.
#include "datasets/layout.h"

enum { NARROW = sizeof(uint32_t), WIDE = sizeof(uint64_t) };

static Status parse(const FileHead *head, Layout *layout, Error *error) {
    if (head->length < (size_t)2 * NARROW)
        return FAIL(error, STATUS_BAD_INPUT, "its header is cut off; copy it again");
    // What would be a dimension of 0 is the upper half of a wide count of rows.
    const bool wide =
        head->length >= (size_t)2 * WIDE && load_integer(head->bytes + NARROW, NARROW, false) == 0;
    const size_t width = wide ? WIDE : NARROW;
    layout->header_bytes = 2 * width;
    layout->rows = load_integer(head->bytes, width, false);
    layout->dim = load_integer(head->bytes + width, width, false);
    // big-ann cuts a subset off the whole file and then corrects the count, which curl or head
    // omit.
    const size_t cropped_bytes = saturating_product(
        saturating_product(head->cropped_rows, layout->dim), layout->element.bytes);
    if (head->cropped_rows > 0 && head->cropped_rows < layout->rows &&
        head->file_size - layout->header_bytes <= cropped_bytes)
        layout->rows = head->cropped_rows;
    return STATUS_OK;
}

static Status parse_truth(const FileHead *head, Layout *layout, Error *error) {
    TRY(parse(head, layout, error));
    const size_t ids_bytes =
        saturating_product(saturating_product(layout->rows, layout->dim), sizeof(int32_t));
    if (head->file_size - layout->header_bytes > ids_bytes)
        layout->trailing_bytes = ids_bytes;
    return STATUS_OK;
}

static void compose(Layout *layout, unsigned char header[MOST_WRITTEN_HEADER]) {
    layout->header_bytes = (size_t)2 * NARROW;
    store_integer(header, NARROW, false, layout->rows);
    store_integer(header + NARROW, NARROW, false, layout->dim);
}

const ArrayFormat fbin_format = {"fbin", ".fbin", {'f', 4, false}, "f", parse, compose};
const ArrayFormat ibin_format = {"ibin", ".ibin", {'i', 4, false}, "i", parse, compose};
const ArrayFormat f16bin_format = {"f16bin", ".f16bin", {'f', 2, false}, "", parse, NULL};
const ArrayFormat u8bin_format = {"u8bin", ".u8bin", {'u', 1, false}, "", parse, NULL};
const ArrayFormat i8bin_format = {"i8bin", ".i8bin", {'i', 1, false}, "", parse, NULL};
const ArrayFormat truth_format = {"big-ann truth", NULL, {'i', 4, false}, "", parse_truth, NULL};
