// Rows of numbers in the type that they came in. Readers deliver these and indices take them, so a
// file of bytes is searched where it lies, and never as a float32 copy four times its size.
#pragma once

#include "base/float_bits.h"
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

static inline float element_value(const void *values, ElementType element, size_t i) {
    return element == ELEMENT_FLOAT32   ? ((const float *)values)[i]
           : element == ELEMENT_FLOAT16 ? float_from_half(((const uint16_t *)values)[i])
           : element == ELEMENT_UINT8   ? (float)((const uint8_t *)values)[i]
                                        : (float)((const int8_t *)values)[i];
}

// Calls `function(ELEMENT, ...)` with the type as a constant. If the function is inlined, each type
// gets loops of its own, and the choice is made once, outside them.
#define WITH_CONSTANT_ELEMENT(element, function, ...)                                              \
    ((element) == ELEMENT_FLOAT32   ? function(ELEMENT_FLOAT32, __VA_ARGS__)                       \
     : (element) == ELEMENT_FLOAT16 ? function(ELEMENT_FLOAT16, __VA_ARGS__)                       \
     : (element) == ELEMENT_UINT8   ? function(ELEMENT_UINT8, __VA_ARGS__)                         \
                                    : function(ELEMENT_INT8, __VA_ARGS__))

void elements_widen(const void *values, ElementType element, size_t count, float *floats);
bool elements_are_finite(const void *values, ElementType element, size_t count);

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

// An owned copy in the same type, with its rows side by side.
MUST_CHECK Status vectors_copy(const Vectors *source, Vectors *copy, Error *error);

// The place (row × dim + column) of the first NaN or infinity, or else the number of values.
size_t vectors_find_non_finite(const Vectors *vectors);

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

static inline float vectors_value(const Vectors *vectors, size_t row, size_t d) {
    return element_value(vectors_address(vectors, row), vectors->element, d);
}

// Writes one row as float32.
static inline void vectors_decode(const Vectors *vectors, size_t row, float *floats) {
    elements_widen(vectors_address(vectors, row), vectors->element, vectors->dim, floats);
}

// A row as float32: where it lies if that is its type, and otherwise in `buffer`.
static inline const float *vectors_row(const Vectors *vectors, size_t row, float *buffer) {
    if (vectors->element == ELEMENT_FLOAT32)
        return vectors_address(vectors, row);
    vectors_decode(vectors, row, buffer);
    return buffer;
}

// Overwrites each row of `to`, which is owned, with the listed row of `from`, or if `rows` is NULL
// with the row of its own number. `to` is float32, or has the type of `from`.
void vectors_fill(const Vectors *to, const Vectors *from, const int32_t *rows);

// A new matrix of the listed rows, or of the first `count` if `rows` is NULL.
MUST_CHECK Status vectors_gather(const Vectors *vectors, const int32_t *rows, size_t count,
                                 Matrix *matrix, Error *error);

// A new matrix of `count` distinct random rows, in their order among the vectors.
MUST_CHECK Status vectors_sample(const Vectors *vectors, size_t count, Random *random,
                                 Matrix *sample, Error *error);

// A new matrix of `count` evenly spaced rows, of which the first is row 0.
MUST_CHECK Status vectors_gather_evenly(const Vectors *vectors, size_t count, Matrix *sample,
                                        Error *error);

#define ROW_BLOCK_BYTES (16 * MIB)

// A search of lists reads each list once for a batch, so its blocks of queries are larger.
#define QUERY_BLOCK_BYTES (64 * MIB)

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
    size_t first;         // how many rows came before this block
    const int32_t *order; // optional, for blocks that are copies: the rows to go through, in turn
    const Vectors *vectors;
    Matrix buffer;
} RowBlocks;

MUST_CHECK Status row_blocks_create(const Vectors *vectors, RowBlocks *blocks, Error *error);

// The same, but every block is a copy of up to `bytes`, which the caller may change.
MUST_CHECK Status row_blocks_create_copies(const Vectors *vectors, size_t bytes, RowBlocks *blocks,
                                           Error *error);
bool row_blocks_next(RowBlocks *blocks);
void row_blocks_destroy(RowBlocks *blocks);
