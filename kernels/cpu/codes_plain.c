// The kernels for codes in plain C, which are the reference for the others: see codes.h.
#include "kernels/cpu/encoding_loops.h"

#include <string.h>

static void multiply(const float *rows, size_t count, const Matrix *weights,
                     float *restrict products) {
    const size_t dim = weights->rows, width = weights->dim;
    memset(products, 0, count * width * sizeof *products);
    for (size_t row = 0; row < count; row++)
        for (size_t d = 0; d < dim; d++)
            for (size_t i = 0; i < width; i++)
                products[row * width + i] += rows[row * dim + d] * matrix_row(weights, d)[i];
}

// The products of `count` bytes of a code, from the byte `first` on.
static inline int32_t sum_products(const CodedQuery *query, CodeShape shape, const uint8_t *bytes,
                                   size_t first, size_t count) {
    int32_t sum = 0;
    for (size_t plane = 0; plane < 8 / shape.bits; plane++)
        for (size_t i = 0; i < count; i++)
            sum +=
                code_level(shape, bytes[i], plane) * query->values[plane * shape.bytes + first + i];
    return sum;
}

static float score_of(const CodedQuery *query, CodeShape shape, int32_t sum, CodeFactors factors) {
    return factors.bias -
           ((float)sum - code_middle(shape.bits) * query->sum) * query->scale * factors.scale;
}

static void score(const CodedQuery *query, CodeShape shape, const uint8_t *codes,
                  const int32_t *chosen, size_t count, float *scores) {
    for (size_t i = 0; i < count; i++) {
        const uint8_t *code = codes + (size_t)chosen[i] * code_size(shape);
        scores[i] = score_of(query, shape, sum_products(query, shape, code, 0, shape.bytes),
                             *code_factors(shape, code));
    }
}

static float score_lane(const CodedQuery *query, CodeShape shape, const uint32_t *word) {
    int32_t sum = 0;
    for (size_t first = 0; first < shape.bytes; first += sizeof *word, word += PANEL_WIDTH)
        sum += sum_products(query, shape, (const uint8_t *)word, first, sizeof *word);
    return score_of(query, shape, sum,
                    (CodeFactors){float_from_bits(word[0]), float_from_bits(word[PANEL_WIDTH])});
}

static void filter(const CodedTile *tile, CodeShape shape, const uint32_t *panels,
                   size_t panel_count, Hits *hits) {
    for (size_t p = 0; p < panel_count; p++) {
        const uint32_t *panel = panels + p * PANEL_WIDTH * code_size(shape) / sizeof *panels;
        for (size_t q = 0; q < tile->count; q++) {
            float *scores = hits[q].scores[hits[q].count];
            unsigned lanes = 0;
            for (size_t lane = 0; lane < PANEL_WIDTH; lane++) {
                scores[lane] = score_lane(tile->queries[q], shape, panel + lane);
                lanes |= (unsigned)!(scores[lane] > tile->limits[q]) << lane;
            }
            hits_keep(&hits[q], p, lanes);
        }
    }
}

void code_kernels_plain(CodeKernels *kernels) {
    *kernels = (CodeKernels){INT8_MAX, rotate, quantise, multiply, score, filter};
}
