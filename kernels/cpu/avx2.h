// The last step of a tile under AVX2, which the float32 and int16 filters share: it records the
// points that survive.
#pragma once

#include "kernels/cpu/kernels.h"

#include <immintrin.h>

enum { LANES = 8 };

static inline __m256 survives(__m256 scores, float limit) {
    return _mm256_cmp_ps(scores, _mm256_set1_ps(limit), _CMP_NGT_UQ);
}

static inline unsigned surviving_lanes(__m256 low, __m256 high, float limit) {
    return (unsigned)(_mm256_movemask_ps(survives(low, limit)) |
                      _mm256_movemask_ps(survives(high, limit)) << LANES);
}

// Always inlined, so that the scores stay in registers.
static inline __attribute__((always_inline)) void keep_survivors(const Tile *tile, size_t panel,
                                                                 const __m256 low[TILE_QUERIES],
                                                                 const __m256 high[TILE_QUERIES],
                                                                 Hits hits[TILE_QUERIES]) {
    __m256 any = _mm256_setzero_ps();
    for (size_t q = 0; q < TILE_QUERIES; q++)
        any = _mm256_or_ps(any, _mm256_or_ps(survives(low[q], tile->limits[q]),
                                             survives(high[q], tile->limits[q])));
    if (_mm256_movemask_ps(any) == 0)
        return;
#pragma GCC unroll 6
    for (size_t q = 0; q < TILE_QUERIES; q++) {
        float *scores = hits[q].scores[hits[q].count];
        _mm256_store_ps(scores, low[q]);
        _mm256_store_ps(scores + LANES, high[q]);
        hits_keep(&hits[q], panel, surviving_lanes(low[q], high[q], tile->limits[q]));
    }
}
