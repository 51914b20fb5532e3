// Where the values lie in a binary array file. Each format only has to work this out.
#pragma once

#include "datasets/sink.h"

typedef struct {
    char kind; // 'f', 'i' or 'u', as in NumPy
    size_t bytes;
    bool big_endian;
} StoredType;

typedef struct {
    size_t rows, dim;
    StoredType element;
    size_t header_bytes, trailing_bytes;
    bool dim_before_rows; // each row starts with its dimension, as an int32
    bool column_major;
} Layout;

static inline size_t layout_row_bytes(const Layout *layout) {
    return layout->dim * layout->element.bytes + (layout->dim_before_rows ? sizeof(int32_t) : 0);
}

// The header and the first `rows` rows.
static inline size_t layout_bytes(const Layout *layout, size_t rows) {
    return layout->header_bytes + rows * layout_row_bytes(layout);
}

// The start of a file and its whole size, both after any decompression.
typedef struct {
    const unsigned char *bytes; // followed by a NUL
    size_t length, file_size;
    bool is_text;
    bool of_labels;      // so an array of one axis is welcome
    size_t cropped_rows; // as a name that ends in big-ann's ".crop_nb_ROWS" gives them, or 0
} FileHead;

enum { MOST_WRITTEN_HEADER = 128 };

typedef struct {
    const char *name, *suffix;
    StoredType element; // none if the header tells, and then magic bytes identify it under any name
    const char *kinds;  // the element kinds that it can be written with

    // STATUS_UNSUPPORTED if the magic is not there. Need not compare the layout with the size.
    Status (*parse)(const FileHead *head, Layout *layout, Error *error);

    // Completes a layout of rows x dim 4-byte elements for writing, and fills in its header.
    void (*compose)(Layout *layout, unsigned char header[MOST_WRITTEN_HEADER]);
} ArrayFormat;

extern const ArrayFormat npy_format, idx_format, fvecs_format, ivecs_format, bvecs_format,
    fbin_format, ibin_format, f16bin_format, u8bin_format, i8bin_format, truth_format;

// The format that a name's suffix asks for, looking past ".gz"; or NULL.
const ArrayFormat *format_by_suffix(const char *path);

// The format that a file should be in, or NULL. It goes by the suffix, the first bytes, and last by
// a suffix inside the name, as in "base.u8bin.crop_nb_50".
const ArrayFormat *format_choose(const char *path, const FileHead *head, FilePart part);

// Checks the layout against the limits only. The message does not name the file.
MUST_CHECK Status layout_parse(const ArrayFormat *format, const FileHead *head, Layout *layout,
                               Error *error);

// Chooses the format, and checks the layout against the limits and the file's size.
MUST_CHECK Status layout_detect(const char *path, const FileHead *head, FilePart part,
                                Layout *layout, Error *error);

// Checks the dimension that a row starts with, if it has one. The message does not name the file.
MUST_CHECK Status layout_check_row(const Layout *layout, const unsigned char *bytes, size_t row,
                                   Error *error);

static inline uint64_t load_integer(const unsigned char *bytes, size_t count, bool big_endian) {
    uint64_t value = 0;
    for (size_t i = 0; i < count; i++)
        value |= (uint64_t)bytes[big_endian ? count - 1 - i : i] << 8 * i;
    return value;
}

static inline void store_integer(unsigned char *bytes, size_t count, bool big_endian,
                                 uint64_t value) {
    for (size_t i = 0; i < count; i++)
        bytes[big_endian ? count - 1 - i : i] = (unsigned char)(value >> 8 * i);
}

// a * b, or SIZE_MAX if that overflows.
static inline size_t saturating_product(size_t a, size_t b) {
    size_t product = 0;
    return __builtin_mul_overflow(a, b, &product) ? SIZE_MAX : product;
}
