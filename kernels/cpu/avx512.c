// AVX-512F. A tile is 6 queries x 4 panels, in 24 of the 32 registers. Packing and ranking are
// bound by memory, so they stay with AVX2.
#include "kernels/cpu/kernels.h"

#if defined(ANNGRID_EMULATE_AVX512)
#define SIMDE_ENABLE_NATIVE_ALIASES
#define SIMDE_FLOAT32_TYPE float // or it pastes literals together, which the linter blames on us
#include <simde/x86/avx512.h>
#else
#include <immintrin.h>
#endif

enum { TILE_PANELS = 4 };

static inline unsigned surviving_lanes(__m512 scores, float limit) {
    return 0xffffU ^ _mm512_cmp_ps_mask(scores, _mm512_set1_ps(limit), _CMP_GT_OQ);
}

// Always inlined, so that `width` is a constant and the scores stay in registers.
static inline __attribute__((always_inline)) void filter_panels(const Tile *tile,
                                                                const Block *block, size_t first,
                                                                size_t width,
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
    for (size_t q = 0; q < TILE_QUERIES; q++) {
        const float limit = tile->limits[q];
        unsigned any = 0;
        for (size_t p = 0; p < width; p++)
            any |= surviving_lanes(scores[q][p], limit);
        if (!any)
            continue;
#pragma GCC unroll 4
        for (size_t p = 0; p < width; p++) {
            _mm512_store_ps(hits[q].scores[hits[q].count], scores[q][p]);
            hits_keep(&hits[q], first + p, surviving_lanes(scores[q][p], limit));
        }
    }
}

static void filter(const Tile *tile, const Block *block, Hits hits[TILE_QUERIES]) {
    size_t p = 0;
    for (; p + TILE_PANELS <= block->panel_count; p += TILE_PANELS)
        filter_panels(tile, block, p, TILE_PANELS, hits);
    for (; p < block->panel_count; p++)
        filter_panels(tile, block, p, 1, hits);
}

static double burn(size_t rounds, float *sink) {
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
    kernels->burn = burn;
}
