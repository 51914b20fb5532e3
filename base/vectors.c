#include "base/vectors.h"

#include "base/float_bits.h"
#include "base/memory.h"

#include <string.h>
#include <sys/mman.h>

// Large enough that a search of one block is an efficient batch.
#define BLOCK_BYTES (16 * MIB)

Vectors vectors_adopt(Matrix *matrix) {
    Vectors vectors = vectors_of(matrix);
    vectors.memory = matrix->values;
    *matrix = (Matrix){0};
    return vectors;
}

Status vectors_create(size_t rows, size_t dim, ElementType element, Vectors *vectors,
                      Error *error) {
    const size_t stride = dim * element_bytes(element);
    void *memory = memory_aligned(rows, stride, error);
    *vectors = (Vectors){memory, rows, dim, stride, element, .memory = memory};
    return memory ? STATUS_OK : STATUS_FAILED;
}

void vectors_destroy(Vectors *vectors) {
    if (vectors->mapped_bytes > 0)
        munmap(vectors->memory, vectors->mapped_bytes);
    else
        free(vectors->memory);
    *vectors = (Vectors){0};
}

void vectors_decode(const Vectors *vectors, size_t row, float *floats) {
    const void *values = vectors_address(vectors, row);
    const size_t dim = vectors->dim;
    switch (vectors->element) {
    case ELEMENT_FLOAT16:
        for (size_t d = 0; d < dim; d++)
            floats[d] = float_from_half(((const uint16_t *)values)[d]);
        break;
    case ELEMENT_UINT8:
        for (size_t d = 0; d < dim; d++)
            floats[d] = ((const uint8_t *)values)[d];
        break;
    case ELEMENT_INT8:
        for (size_t d = 0; d < dim; d++)
            floats[d] = ((const int8_t *)values)[d];
        break;
    default:
        memcpy(floats, values, dim * sizeof *floats);
    }
}

static void fill(const Matrix *matrix, const Vectors *vectors, const int32_t *rows) {
#pragma omp parallel for if (matrix_bytes(matrix) > MIB)
    for (size_t i = 0; i < matrix->rows; i++)
        vectors_decode(vectors, rows ? (size_t)rows[i] : i, matrix_row(matrix, i));
}

Status vectors_gather(const Vectors *vectors, const int32_t *rows, size_t count, Matrix *matrix,
                      Error *error) {
    TRY(matrix_create(count, vectors->dim, matrix, error));
    fill(matrix, vectors, rows);
    return STATUS_OK;
}

Status row_blocks_create(const Vectors *vectors, RowBlocks *blocks, Error *error) {
    *blocks = (RowBlocks){.vectors = vectors};
    if (vectors_are_matrix(vectors) || vectors->rows == 0)
        return STATUS_OK;
    const size_t rows = even_part(vectors->rows, BLOCK_BYTES / (vectors->dim * sizeof(float)));
    return matrix_create(rows, vectors->dim, &blocks->buffer, error);
}

bool row_blocks_next(RowBlocks *blocks) {
    blocks->first += blocks->rows.rows;
    if (blocks->first >= blocks->vectors->rows)
        return false;
    if (!blocks->buffer.values) {
        blocks->rows = vectors_matrix(blocks->vectors);
        return true;
    }
    const Vectors block = vectors_slice(blocks->vectors, blocks->first, blocks->buffer.rows);
    blocks->rows = matrix_slice(&blocks->buffer, 0, block.rows);
    fill(&blocks->rows, &block, NULL);
    return true;
}

void row_blocks_destroy(RowBlocks *blocks) {
    matrix_destroy(&blocks->buffer);
}
