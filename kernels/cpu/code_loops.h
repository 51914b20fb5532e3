// The loops of the SIMD kernels for codes: see codes.h. They differ between instruction sets only
// in a few instructions, which the including file defines first:
// - Words and Floats, a register of 32-bit values, and FourWords;
// - TILE_VECTORS, the registers of sums that each query of a tile may have;
// - SIGNED_LEVELS, whether add_products() reads a level as a signed byte;
// - add_products(), which adds to each word the products of its four levels and four values;
// - multiply_add(), total_of_each() and surviving_lanes().
#pragma once

#include "base/opaque.h"
#include "kernels/cpu/encoding_loops.h"

#include <string.h>

enum {
    VECTOR_LANES = sizeof(Words) / sizeof(int32_t),
    PANEL_VECTORS = PANEL_WIDTH / VECTOR_LANES,
    TILE_PANELS = TILE_VECTORS / PANEL_VECTORS,
};

typedef float FourFloats __attribute__((vector_size(16)));

INLINED Words load_words(const void *memory) {
    Words words;
    memcpy(&words, memory, sizeof words);
    return words;
}

INLINED Words broadcast_word(const void *memory) {
    int32_t word;
    memcpy(&word, memory, sizeof word);
    return (Words){0} + word;
}

// Subtracting 0 changes no float, so unlike adding it costs no instruction.
INLINED Floats broadcast_float(float value) {
    return value - (Floats){0};
}

INLINED Words unpack_plane(size_t bits, Words words, size_t plane) {
    if (bits == 8)
        return SIGNED_LEVELS ? words ^ (int32_t)0x80808080 : words;
    return words >> (int)(plane * bits) & ((1 << bits) - 1) * 0x01010101;
}

// What a sum has too much, because the levels are not centred.
INLINED float excess_of(size_t bits, const CodedQuery *query) {
    return (code_middle(bits) - (SIGNED_LEVELS && bits == 8 ? 128.0F : 0)) * query->sum;
}

// ---- Products of floats

// Some rows against the columns from `first` on.
INLINED void multiply_tile(size_t count, size_t vectors, const float *rows, const Matrix *weights,
                           size_t first, float *products) {
    const size_t dim = weights->rows, width = weights->dim;
    Floats sums[TILE_QUERIES][TILE_VECTORS];
    for (size_t row = 0; row < count; row++)
        for (size_t v = 0; v < vectors; v++)
            sums[row][v] = (Floats){0};
    for (size_t d = 0; d < dim; d++) {
#pragma GCC unroll 4
        for (size_t v = 0; v < vectors; v++) {
            const Floats column =
                (Floats)load_words(matrix_row(weights, d) + first + v * VECTOR_LANES);
#pragma GCC unroll 6
            for (size_t row = 0; row < count; row++)
                sums[row][v] =
                    multiply_add(broadcast_float(rows[row * dim + d]), column, sums[row][v]);
        }
    }
#pragma GCC unroll 6
    for (size_t row = 0; row < count; row++)
#pragma GCC unroll 4
        for (size_t v = 0; v < vectors; v++) {
            const Floats sum = sums[row][v];
            memcpy(products + row * width + first + v * VECTOR_LANES, &sum, sizeof sum);
        }
}

// The last tile overlaps the one before it, which costs less than narrow tiles.
INLINED void multiply_rows(size_t count, size_t vectors, const float *rows, const Matrix *weights,
                           float *products) {
    const size_t step = vectors * VECTOR_LANES;
    for (size_t next = 0; next < weights->dim; next += step)
        multiply_tile(count, vectors, rows, weights, min_size(next, weights->dim - step), products);
}

static void multiply(const float *rows, size_t count, const Matrix *weights, float *products) {
    const bool wide = weights->dim >= (size_t)TILE_VECTORS * VECTOR_LANES;
    for (size_t row = 0, taken; row < count; row += taken) {
        const float *from = rows + row * weights->rows;
        float *to = products + row * weights->dim;
        taken = count - row >= TILE_QUERIES ? TILE_QUERIES : 1;
        if (taken == 1)
            multiply_rows(1, 1, from, weights, to);
        else if (wide)
            multiply_rows(TILE_QUERIES, TILE_VECTORS, from, weights, to);
        else
            multiply_rows(TILE_QUERIES, 1, from, weights, to);
    }
}

// ---- Codes that lie side by side

// Adds one register of each of four codes. `wanted` masks the query's values.
INLINED void add_register(size_t bits, const CodedQuery *query, size_t bytes,
                          const uint8_t *const codes[PAIR_ROWS], size_t first, Words wanted,
                          Words sums[PAIR_ROWS]) {
#pragma GCC unroll 8
    for (size_t plane = 0; plane < 8 / bits; plane++) {
        const Words values = load_words(query->values + plane * bytes + first) & wanted;
#pragma GCC unroll 4
        for (size_t i = 0; i < PAIR_ROWS; i++)
            sums[i] = add_products(sums[i], unpack_plane(bits, load_words(codes[i] + first), plane),
                                   values);
    }
}

// Four codes at a time, padded with copies of the last.
INLINED void score_as(size_t bits, const CodedQuery *query, CodeShape shape, const uint8_t *codes,
                      const int32_t *chosen, size_t count, float *scores) {
    static const int32_t lanes[PANEL_WIDTH] = {0, 1, 2,  3,  4,  5,  6,  7,
                                               8, 9, 10, 11, 12, 13, 14, 15};
    const size_t whole = shape.bytes / sizeof(Words) * sizeof(Words);
    const Words rest = load_words(lanes) < (int32_t)((shape.bytes - whole) / sizeof(int32_t));
    const float excess = excess_of(bits, query), scale = query->scale;
    for (size_t first = 0; first < count; first += PAIR_ROWS) {
        const uint8_t *starts[PAIR_ROWS];
        Words sums[PAIR_ROWS];
        FourFloats scales = {0}, biases = {0};
#pragma GCC unroll 4
        for (size_t i = 0; i < PAIR_ROWS; i++) {
            starts[i] = codes + (size_t)chosen[min_size(first + i, count - 1)] * code_size(shape);
            scales[i] = code_factors(shape, starts[i])->scale;
            biases[i] = code_factors(shape, starts[i])->bias;
            sums[i] = (Words){0};
        }
        for (size_t at = 0; at < whole; at += sizeof(Words))
            add_register(bits, query, shape.bytes, starts, at, ~(Words){0}, sums);
        if (whole < shape.bytes)
            add_register(bits, query, shape.bytes, starts, whole, rest, sums);
        const FourFloats totals = __builtin_convertvector(total_of_each(sums), FourFloats);
        const FourFloats four = biases - (totals - excess) * scale * scales;
        memcpy(scores + first, &four, sizeof four);
    }
}

static void score(const CodedQuery *query, CodeShape shape, const uint8_t *codes,
                  const int32_t *chosen, size_t count, float *scores) {
    WITH_CONSTANT_BITS(shape.bits, score_as, query, shape, codes, chosen, count, scores);
}

// ---- Panels of codes

// Some consecutive panels.
typedef struct {
    const uint32_t *words;
    size_t panel_words, bytes;
    size_t first; // the number of the first
} PanelRun;

INLINED Words load_column(const PanelRun *run, size_t word, size_t v) {
    return load_words(run->words + v / PANEL_VECTORS * run->panel_words + word * PANEL_WIDTH +
                      v % PANEL_VECTORS * VECTOR_LANES);
}

INLINED void keep_survivors_of(size_t bits, size_t panels, const PanelRun *run,
                               const Words sums[TILE_VECTORS], const CodedQuery *query, float limit,
                               Hits *hits) {
    const size_t words = run->bytes / sizeof(int32_t);
    Floats scores[TILE_VECTORS];
    unsigned lanes[TILE_PANELS] = {0}, any = 0;
#pragma GCC unroll 4
    for (size_t v = 0; v < panels * PANEL_VECTORS; v++) {
        scores[v] = (Floats)load_column(run, words + 1, v) -
                    (__builtin_convertvector(sums[v], Floats) - excess_of(bits, query)) *
                        query->scale * (Floats)load_column(run, words, v);
        lanes[v / PANEL_VECTORS] |= surviving_lanes(scores[v], limit)
                                    << v % PANEL_VECTORS * VECTOR_LANES;
        any |= lanes[v / PANEL_VECTORS];
    }
    if (!any)
        return;
#pragma GCC unroll 4
    for (size_t v = 0; v < panels * PANEL_VECTORS; v++) {
        const Floats kept = scores[v];
        memcpy(hits->scores[hits->count] + v % PANEL_VECTORS * VECTOR_LANES, &kept, sizeof kept);
        if ((v + 1) % PANEL_VECTORS == 0)
            hits_keep(hits, run->first + v / PANEL_VECTORS, lanes[v / PANEL_VECTORS]);
    }
}

INLINED void filter_tile(size_t bits, size_t count, size_t panels, const CodedTile *tile,
                         const PanelRun *run, Hits *hits) {
    const size_t vectors = panels * PANEL_VECTORS;
    const int8_t *values[TILE_QUERIES];
    Words sums[TILE_QUERIES][TILE_VECTORS];
#pragma GCC unroll 6
    for (size_t q = 0; q < count; q++) {
        values[q] = tile->queries[q]->values;
#pragma GCC unroll 4
        for (size_t v = 0; v < vectors; v++)
            sums[q][v] = (Words){0};
    }
#pragma GCC unroll 2
    for (size_t plane = 0, d = 0; plane < 8 / bits; plane++) {
        for (size_t word = 0; word < run->bytes / sizeof(int32_t); word++, d += sizeof(int32_t)) {
            OPAQUE(d); // or gcc keeps a pointer for each query, and runs out of registers
            Words levels[TILE_VECTORS];
#pragma GCC unroll 4
            for (size_t v = 0; v < vectors; v++)
                levels[v] = unpack_plane(bits, load_column(run, word, v), plane);
#pragma GCC unroll 6
            for (size_t q = 0; q < count; q++) {
                const Words four = broadcast_word(values[q] + d);
#pragma GCC unroll 4
                for (size_t v = 0; v < vectors; v++)
                    sums[q][v] = add_products(sums[q][v], levels[v], four);
            }
        }
    }
#pragma GCC unroll 6
    for (size_t q = 0; q < count; q++)
        keep_survivors_of(bits, panels, run, sums[q], tile->queries[q], tile->limits[q], &hits[q]);
}

INLINED void filter_queries(size_t bits, size_t count, const CodedTile *tile, CodeShape shape,
                            const uint32_t *panels, size_t panel_count, Hits *hits) {
    PanelRun run = {panels, PANEL_WIDTH * code_size(shape) / sizeof *panels, shape.bytes, 0};
    for (; run.first + TILE_PANELS <= panel_count; run.first += TILE_PANELS) {
        filter_tile(bits, count, TILE_PANELS, tile, &run, hits);
        run.words += TILE_PANELS * run.panel_words;
    }
#pragma GCC unroll 3
    for (size_t left = 1; left < TILE_PANELS; left++)
        if (run.first + left == panel_count)
            filter_tile(bits, count, left, tile, &run, hits);
}

// A short tile goes two queries at a time, and then one.
INLINED void filter_as(size_t bits, const CodedTile *tile, CodeShape shape, const uint32_t *panels,
                       size_t panel_count, Hits *hits) {
    if (tile->count == TILE_QUERIES) {
        filter_queries(bits, TILE_QUERIES, tile, shape, panels, panel_count, hits);
        return;
    }
    for (size_t q = 0; q < tile->count; q += 2) {
        const CodedTile rest = {tile->queries + q, tile->limits + q, tile->count - q};
        if (rest.count >= 2)
            filter_queries(bits, 2, &rest, shape, panels, panel_count, hits + q);
        else
            filter_queries(bits, 1, &rest, shape, panels, panel_count, hits + q);
    }
}

static void filter(const CodedTile *tile, CodeShape shape, const uint32_t *panels,
                   size_t panel_count, Hits *hits) {
    WITH_CONSTANT_BITS(shape.bits, filter_as, tile, shape, panels, panel_count, hits);
}
