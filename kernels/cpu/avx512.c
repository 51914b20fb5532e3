// AVX-512F, and VNNI for the int16 filter. A tile is 6 queries x 4 panels, in 24 of the 32
// registers. Packing, quantising and ranking are bound by memory, so they stay with AVX2.
#include "kernels/cpu/kernels.h"

#include "kernels/cpu/avx512.h"

enum { TILE_PANELS = 4 };

// These are always inlined, so that `width` is a constant and the scores stay in registers.
#define INLINED static inline __attribute__((always_inline))

INLINED void keep_survivors(const __m512 scores[TILE_PANELS], size_t first, size_t width,
                            float limit, Hits *hits) {
    unsigned any = 0;
    for (size_t p = 0; p < width; p++)
        any |= surviving_lanes(scores[p], limit);
    if (!any)
        return;
#pragma GCC unroll 4
    for (size_t p = 0; p < width; p++) {
        _mm512_store_ps(hits->scores[hits->count], scores[p]);
        hits_keep(hits, first + p, surviving_lanes(scores[p], limit));
    }
}

INLINED void filter_panels(const Tile *tile, const Block *block, size_t first, size_t width,
                           Hits hits[TILE_QUERIES]) {
    const size_t dim = block->dim;
    const float *panels = block->panels + first * dim * PANEL_WIDTH;
    __m512 scores[TILE_QUERIES][TILE_PANELS];
    for (size_t q = 0; q < TILE_QUERIES; q++)
        for (size_t p = 0; p < width; p++)
            scores[q][p] = _mm512_load_ps(block->biases + (first + p) * PANEL_WIDTH);
    for (size_t d = 0; d < dim; d++) {
        for (size_t q = 0; q < TILE_QUERIES; q++) {
            const __m512 query = _mm512_set1_ps(tile->queries[q][d]);
            for (size_t p = 0; p < width; p++)
                scores[q][p] = _mm512_fnmadd_ps(
                    query, _mm512_load_ps(panels + (p * dim + d) * PANEL_WIDTH), scores[q][p]);
        }
    }
#pragma GCC unroll 6
    for (size_t q = 0; q < TILE_QUERIES; q++)
        keep_survivors(scores[q], first, width, tile->limits[q], &hits[q]);
}

static void filter(const Tile *tile, const Block *block, Hits hits[TILE_QUERIES]) {
    size_t p = 0;
    for (; p + TILE_PANELS <= block->panel_count; p += TILE_PANELS)
        filter_panels(tile, block, p, TILE_PANELS, hits);
    for (; p < block->panel_count; p++)
        filter_panels(tile, block, p, 1, hits);
}

typedef int32_t Sums __attribute__((vector_size(64)));

// Given the intrinsic, gcc copies every sum through the stack.
INLINED Sums add_products(Sums sum, __m512i query, __m512i points) {
#if defined(ANNGRID_EMULATE_AVX512)
    return (Sums)_mm512_dpwssd_epi32((__m512i)sum, query, points);
#else
    __asm__("vpdpwssd %2, %1, %0" : "+v"(sum) : "v"(query), "v"(points));
    return sum;
#endif
}

INLINED void filter_int16_panels(const Tile *tile, const Block *block, size_t first, size_t width,
                                 Hits hits[TILE_QUERIES]) {
    const size_t pairs = divide_up(block->dim, 2);
    const __m512i *panels = (const __m512i *)block->quantised + first * pairs;
    Sums sums[TILE_QUERIES][TILE_PANELS] = {0};
    for (size_t pair = 0; pair < pairs; pair++) {
        for (size_t q = 0; q < TILE_QUERIES; q++) {
            const __m512i query = _mm512_set1_epi32(tile->quantised[q][pair]);
            for (size_t p = 0; p < width; p++)
                sums[q][p] = add_products(sums[q][p], query, panels[p * pairs + pair]);
        }
    }
#pragma GCC unroll 6
    for (size_t q = 0; q < TILE_QUERIES; q++) {
        __m512 scores[TILE_PANELS];
        for (size_t p = 0; p < width; p++) {
            const size_t point = (first + p) * PANEL_WIDTH;
            scores[p] = _mm512_fnmadd_ps(
                __builtin_convertvector(sums[q][p], __m512) * _mm512_load_ps(block->units + point),
                _mm512_set1_ps(tile->units[q]), _mm512_load_ps(block->biases + point));
        }
        keep_survivors(scores, first, width, tile->limits[q], &hits[q]);
    }
}

static void filter_int16(const Tile *tile, const Block *block, Hits hits[TILE_QUERIES]) {
    size_t p = 0;
    for (; p + TILE_PANELS <= block->panel_count; p += TILE_PANELS)
        filter_int16_panels(tile, block, p, TILE_PANELS, hits);
    for (; p < block->panel_count; p++)
        filter_int16_panels(tile, block, p, 1, hits);
}

static double multiply_add_loop(size_t rounds, float *sink) {
    enum { CHAINS = 16 };
    __m512 chains[CHAINS];
    for (size_t i = 0; i < CHAINS; i++)
        chains[i] = _mm512_set1_ps(*sink + (float)i);
    for (size_t round = 0; round < rounds; round++)
        for (size_t i = 0; i < CHAINS; i++)
            chains[i] = _mm512_fmadd_ps(chains[i], _mm512_set1_ps(0.75F), _mm512_set1_ps(1));
    for (size_t i = 0; i < CHAINS; i++)
        *sink += (float)surviving_lanes(chains[i], 0);
    return 2.0 * CHAINS * PANEL_WIDTH * (double)rounds;
}

void cpu_kernels_avx512(CpuKernels *kernels) {
    kernels->filter = filter;
    kernels->multiply_add_loop = multiply_add_loop;
    // Without VNNI, the int16 filter is no faster than the float32 one.
    kernels->filter_int16 = kernels->quantise_panel && HAS_VNNI ? filter_int16 : NULL;
    if (HAS_VNNI)
        code_kernels_avx512(&kernels->codes);
}
