#include "base/vectors.h"

#include "base/memory.h"

#include <string.h>
#include <sys/mman.h>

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

// Always inlined, so that `element` is a constant and the loop is vectorised.
static inline __attribute__((always_inline)) void widen_as(ElementType element, const void *values,
                                                           size_t count, float *restrict floats) {
    for (size_t i = 0; i < count; i++)
        floats[i] = element_value(values, element, i);
}

void elements_widen(const void *values, ElementType element, size_t count, float *floats) {
    WITH_CONSTANT_ELEMENT(element, widen_as, values, count, floats);
}

static void fill_range(Vectors to, Vectors from, const int32_t *rows, size_t first, size_t end) {
    enum { AHEAD = 8 };
    const size_t bytes = from.dim * element_bytes(from.element);
    for (size_t i = first; i < end; i++) {
        if (rows)
            prefetch(vectors_address(&from, (size_t)rows[min_size(i + AHEAD, end - 1)]), bytes);
        const void *source = vectors_address(&from, rows ? (size_t)rows[i] : i);
        void *target = (void *)vectors_address(&to, i);
        if (to.element == from.element)
            memcpy(target, source, bytes);
        else
            elements_widen(source, from.element, from.dim, target);
    }
}

void vectors_fill(const Vectors *to, const Vectors *from, const int32_t *rows) {
    enum { CHUNK = 64 };
    if (vectors_bytes(to) <= MIB) { // even a team of one thread costs a system call
        fill_range(*to, *from, rows, 0, to->rows);
        return;
    }
#pragma omp parallel for
    for (size_t first = 0; first < to->rows; first += CHUNK)
        fill_range(*to, *from, rows, first, min_size(first + CHUNK, to->rows));
}

static void fill(const Matrix *matrix, const Vectors *vectors, const int32_t *rows) {
    const Vectors to = vectors_of(matrix);
    vectors_fill(&to, vectors, rows);
}

Status vectors_gather(const Vectors *vectors, const int32_t *rows, size_t count, Matrix *matrix,
                      Error *error) {
    TRY(matrix_create(count, vectors->dim, matrix, error));
    fill(matrix, vectors, rows);
    return STATUS_OK;
}

Status vectors_sample(const Vectors *vectors, size_t count, Random *random, Matrix *sample,
                      Error *error) {
    int32_t *chosen = NULL;
    TRY(ALLOCATE(chosen, count, error));
    random_sample(random, vectors->rows, count, chosen);
    const Status status = vectors_gather(vectors, chosen, count, sample, error);
    free(chosen);
    return status;
}

Status vectors_gather_evenly(const Vectors *vectors, size_t count, Matrix *sample, Error *error) {
    TRY(matrix_create(count, vectors->dim, sample, error));
    for (size_t i = 0; i < count; i++)
        vectors_decode(vectors, i * vectors->rows / count, matrix_row(sample, i));
    return STATUS_OK;
}

Status row_blocks_create_copies(const Vectors *vectors, size_t bytes, RowBlocks *blocks,
                                Error *error) {
    *blocks = (RowBlocks){.vectors = vectors};
    const size_t rows = even_part(vectors->rows, bytes / (vectors->dim * sizeof(float)));
    return matrix_create(rows, vectors->dim, &blocks->buffer, error);
}

Status row_blocks_create(const Vectors *vectors, RowBlocks *blocks, Error *error) {
    *blocks = (RowBlocks){.vectors = vectors};
    return vectors_are_matrix(vectors)
               ? STATUS_OK
               : row_blocks_create_copies(vectors, ROW_BLOCK_BYTES, blocks, error);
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
    if (blocks->order)
        fill(&blocks->rows, blocks->vectors, blocks->order + blocks->first);
    else
        fill(&blocks->rows, &block, NULL);
    return true;
}

void row_blocks_destroy(RowBlocks *blocks) {
    matrix_destroy(&blocks->buffer);
}

Status vectors_copy(const Vectors *source, Vectors *copy, Error *error) {
    TRY(vectors_create(source->rows, source->dim, source->element, copy, error));
    vectors_fill(copy, source, NULL);
    return STATUS_OK;
}

// NaN and infinity have every bit of the exponent set. The loops have no early exit, so that they
// are vectorised.
bool elements_are_finite(const void *values, ElementType element, size_t count) {
    enum { FLOAT_EXPONENT = 0x7f800000, HALF_EXPONENT = 0x7c00 };
    int found = 0;
    if (element == ELEMENT_FLOAT32)
        for (size_t i = 0; i < count; i++)
            found |= (float_bits(((const float *)values)[i]) & FLOAT_EXPONENT) == FLOAT_EXPONENT;
    if (element == ELEMENT_FLOAT16)
        for (size_t i = 0; i < count; i++)
            found |= (((const uint16_t *)values)[i] & HALF_EXPONENT) == HALF_EXPONENT;
    return !found;
}

size_t vectors_find_non_finite(const Vectors *vectors) {
    const size_t dim = vectors->dim, bytes = element_bytes(vectors->element);
    if (vectors_are_matrix(vectors))
        return matrix_find_non_finite(&(Matrix){(float *)vectors->values, vectors->rows, dim});
    for (size_t row = 0; row < vectors->rows; row++) {
        const char *values = vectors_address(vectors, row);
        if (elements_are_finite(values, vectors->element, dim))
            continue;
        size_t column = 0;
        while (elements_are_finite(values + column * bytes, vectors->element, 1))
            column++;
        return row * dim + column;
    }
    return vectors->rows * dim;
}
