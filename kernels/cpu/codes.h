// Scalar codes, and the CPU's kernels for them. docs/internals/codes.md explains the method.
//
// A code gives each dimension a level of 8, 4 or 1 bits, and stands for the vector
// scale * (level - middle), where the middle lies halfway between the least and the greatest level.
// A query is coded as signed bytes, so a score takes only integer products:
//
//     score = bias - scale * query.scale * sum of (level - middle) * query.value
#pragma once

#include "base/matrix.h"

#include <stdbool.h>

// Kernels load whole registers, so codes and queries are followed by this many readable bytes.
enum { CODE_PADDING = 64 };

// A code is `bytes` of levels, and then a CodeFactors. The levels form 8 / bits *planes*: the
// dimension p * bytes + i lies in byte i, at bit p * bits. So one shift and one mask unpack a
// whole register.
typedef struct {
    size_t bits;
    size_t bytes; // a multiple of 4
} CodeShape;

typedef struct {
    float scale, bias;
} CodeFactors;

static inline size_t code_dim(CodeShape shape) {
    return shape.bytes * 8 / shape.bits;
}

static inline size_t code_size(CodeShape shape) {
    return shape.bytes + sizeof(CodeFactors);
}

static inline float code_middle(size_t bits) {
    return 0.5F * (float)((1 << bits) - 1);
}

static inline int code_level(CodeShape shape, uint8_t byte, size_t plane) {
    return byte >> plane * shape.bits & ((1 << shape.bits) - 1);
}

static inline CodeFactors *code_factors(CodeShape shape, const uint8_t *code) {
    return (CodeFactors *)(code + shape.bytes);
}

typedef struct {
    const int8_t *values;
    float scale, sum; // `sum` is that of the values
    float bias;       // turns a score into an estimate: see vectors/quantiser.h
    double unit;      // an estimate is a ranking distance times this
} CodedQuery;

// Calls `function(BITS, ...)` with the number of bits as a constant.
#define WITH_CONSTANT_BITS(bits, function, ...)                                                    \
    ((bits) == 8   ? function(8, __VA_ARGS__)                                                      \
     : (bits) == 4 ? function(4, __VA_ARGS__)                                                      \
                   : function(1, __VA_ARGS__))

typedef struct Hits Hits;

// Up to TILE_QUERIES queries, and the limit on the scores of each.
typedef struct {
    const CodedQuery *const *queries;
    const float *limits;
    size_t count;
} CodedTile;

typedef struct {
    // The greatest magnitude that a query's values may have against 8-bit codes.
    int most_query_value;

    // Multiplies by the signs, and then mixes the values by a Hadamard transform. `dim` is even.
    // Returns whichever of the two buffers has the result.
    float *(*rotate)(const float *signs, size_t dim, float *values, float *spare);

    // Writes each value's level, from 0 to below `levels`, less `offset`. Returns the scale.
    float (*quantise)(const float *values, size_t dim, int levels, int offset, uint8_t *out);

    // products = rows * weights. The width of the weights is a multiple of
    // PANEL_WIDTH. A row's result does not depend on the other rows.
    void (*multiply)(const float *rows, size_t count, const Matrix *weights, float *products);

    // The scores of the chosen codes, which lie side by side. `scores` has room for PAIR_ROWS more.
    void (*score)(const CodedQuery *query, CodeShape shape, const uint8_t *codes,
                  const int32_t *chosen, size_t count, float *scores);

    // As CpuKernels.filter, for up to MAX_BLOCK_PANELS panels. A panel of codes has the first
    // 32-bit word of each of its PANEL_WIDTH codes, then the second of each, and so on.
    void (*filter)(const CodedTile *tile, CodeShape shape, const uint32_t *panels,
                   size_t panel_count, Hits *hits);
} CodeKernels;

// Each is compiled with the flags of its instruction set. The last two also need an extension for
// products of bytes: VNNI, and NEON's dot product.
void code_kernels_plain(CodeKernels *kernels);
void code_kernels_avx2(CodeKernels *kernels);
void code_kernels_avx512(CodeKernels *kernels);
void code_kernels_neon(CodeKernels *kernels);
