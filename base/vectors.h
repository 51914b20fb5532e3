// Rows of numbers in the type that they came in. Readers deliver these and indices take them, so a
// file of bytes is searched where it lies, and never as a float32 copy four times its size.
#pragma once

#include "base/matrix.h"

#include <stdbool.h>

// Every value of each is exact in float32.
typedef enum {
    ELEMENT_FLOAT32,
    ELEMENT_FLOAT16,
    ELEMENT_UINT8,
    ELEMENT_INT8,
    ELEMENT_COUNT
} ElementType;

static inline size_t element_bytes(ElementType element) {
    return element == ELEMENT_FLOAT32 ? 4 : element == ELEMENT_FLOAT16 ? 2 : 1;
}

typedef struct {
    const void *values;
    size_t rows, dim;
    size_t stride; // bytes from one row to the next, a multiple of the element's
    ElementType element;

    // What vectors_destroy() releases: nothing for borrowed rows, an allocation for owned ones, and
    // a mapping if it has a length.
    void *memory;
    size_t mapped_bytes;
} Vectors;

// Borrows the matrix's rows.
static inline Vectors vectors_of(const Matrix *matrix) {
    return (Vectors){.values = matrix->values,
                     .rows = matrix->rows,
                     .dim = matrix->dim,
                     .stride = matrix->dim * sizeof(float)};
}

// Takes over the matrix's memory, and empties it.
Vectors vectors_adopt(Matrix *matrix);

// Owned rows, side by side at `memory`, which are not initialised.
MUST_CHECK Status vectors_create(size_t rows, size_t dim, ElementType element, Vectors *vectors,
                                 Error *error);
void vectors_destroy(Vectors *vectors);

static inline const void *vectors_address(const Vectors *vectors, size_t row) {
    return (const char *)vectors->values + row * vectors->stride;
}

// Borrows up to `most` rows from `first` on.
static inline Vectors vectors_slice(const Vectors *vectors, size_t first, size_t most) {
    return (Vectors){.values = vectors_address(vectors, first),
                     .rows = min_size(most, vectors->rows - first),
                     .dim = vectors->dim,
                     .stride = vectors->stride,
                     .element = vectors->element};
}

static inline Vectors vectors_borrow(const Vectors *vectors) {
    return vectors_slice(vectors, 0, vectors->rows);
}

static inline size_t vectors_bytes(const Vectors *vectors) {
    return vectors->rows * vectors->dim * element_bytes(vectors->element);
}

// Whether the rows are float32 and side by side, so that vectors_matrix() can borrow them.
static inline bool vectors_are_matrix(const Vectors *vectors) {
    return vectors->element == ELEMENT_FLOAT32 && vectors->stride == vectors->dim * sizeof(float);
}

static inline Matrix vectors_matrix(const Vectors *vectors) {
    return (Matrix){(float *)vectors->values, vectors->rows, vectors->dim};
}

// Writes one row as float32.
void vectors_decode(const Vectors *vectors, size_t row, float *floats);

// A row as float32: where it lies if that is its type, and otherwise in `buffer`.
static inline const float *vectors_row(const Vectors *vectors, size_t row, float *buffer) {
    if (vectors->element == ELEMENT_FLOAT32)
        return vectors_address(vectors, row);
    vectors_decode(vectors, row, buffer);
    return buffer;
}

// A new matrix of the listed rows, or of the first `count` if `rows` is NULL.
MUST_CHECK Status vectors_gather(const Vectors *vectors, const int32_t *rows, size_t count,
                                 Matrix *matrix, Error *error);

// Goes through vectors as float32, a block of rows at a time:
//
//     RowBlocks blocks;
//     TRY(row_blocks_create(vectors, &blocks, error));
//     while (row_blocks_next(&blocks))
//         use(&blocks.rows, blocks.first);
//     row_blocks_destroy(&blocks);
//
// Vectors that are a matrix already come as one block, and are not copied.
typedef struct {
    Matrix rows;
    size_t first; // the number of the block's first row
    const Vectors *vectors;
    Matrix buffer;
} RowBlocks;

MUST_CHECK Status row_blocks_create(const Vectors *vectors, RowBlocks *blocks, Error *error);
bool row_blocks_next(RowBlocks *blocks);
void row_blocks_destroy(RowBlocks *blocks);

// For code that takes only float32 rows that lie side by side.
#define MATRIX_OF(vectors) ((const Matrix[]){vectors_matrix(vectors)})
