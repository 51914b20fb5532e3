// The int16 filter under AVX2 (see kernels.h). One instruction multiplies 16 pairs of int16 values,
// but only 8 pairs of floats.
#include "kernels/cpu/avx2.h"

static inline __m256i rounded(const float *values, __m256 per_unit) {
    return _mm256_cvtps_epi32(_mm256_load_ps(values) * per_unit);
}

static void quantise_panel(const float *panel, const float units[PANEL_WIDTH], size_t dim,
                           Int16Pair *quantised) {
    for (size_t half = 0; half < PANEL_WIDTH; half += LANES) {
        const __m256 per_unit = 1 / _mm256_loadu_ps(units + half);
        for (size_t d = 0; d < dim; d += 2) {
            const float *column = panel + d * PANEL_WIDTH + half;
            const __m256i second =
                d + 1 < dim ? rounded(column + PANEL_WIDTH, per_unit) : _mm256_setzero_si256();
            _mm256_store_si256(
                (__m256i *)(quantised + d / 2 * PANEL_WIDTH + half),
                _mm256_blend_epi16(rounded(column, per_unit), _mm256_slli_epi32(second, 16), 0xaa));
        }
    }
}

static inline __m128i narrowed(__m256 values) {
    const __m256i whole = _mm256_cvtps_epi32(values);
    return _mm_packs_epi32(_mm256_castsi256_si128(whole), _mm256_extracti128_si256(whole, 1));
}

static void quantise_query(const float *query, float unit, size_t dim, Int16Pair *quantised) {
    const __m256 per_unit = _mm256_set1_ps(1 / unit);
    size_t d = 0;
    for (; d + LANES <= dim; d += LANES)
        _mm_storeu_si128((__m128i *)(quantised + d / 2),
                         narrowed(_mm256_loadu_ps(query + d) * per_unit));
    if (d == dim)
        return;
    const __m256i rest = _mm256_cmpgt_epi32(_mm256_set1_epi32((int)(dim - d)),
                                            _mm256_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7));
    const __m128i pairs =
        _mm_cmpgt_epi32(_mm_set1_epi32((int)(dim - d)), _mm_setr_epi32(0, 2, 4, 6));
    _mm_maskstore_epi32(quantised + d / 2, pairs,
                        narrowed(_mm256_maskload_ps(query + d, rest) * per_unit));
}

// Left to itself, gcc regroups integer sums and copies them from register to register.
static inline __m256i add_products(__m256i sum, __m256i query, __m256i points) {
    __asm__("vpaddd %1, %0, %0" : "+x"(sum) : "x"(_mm256_madd_epi16(query, points)));
    return sum;
}

static inline __m256 score(__m256i sum, float query_unit, const Block *block, size_t first) {
    return _mm256_fnmadd_ps(_mm256_cvtepi32_ps(sum) * _mm256_load_ps(block->units + first),
                            _mm256_set1_ps(query_unit), _mm256_load_ps(block->biases + first));
}

static void filter_int16(const Tile *tile, const Block *block, Hits hits[TILE_QUERIES]) {
    const size_t pairs = divide_up(block->dim, 2);
    const __m256i *column = (const __m256i *)block->quantised;
    for (size_t p = 0; p < block->panel_count; p++) {
        __m256i sums[TILE_QUERIES][2] = {0};
        for (size_t pair = 0; pair < pairs; pair++, column += 2) {
            for (size_t q = 0; q < TILE_QUERIES; q++) {
                const __m256i query = _mm256_set1_epi32(tile->quantised[q][pair]);
                sums[q][0] = add_products(sums[q][0], query, column[0]);
                sums[q][1] = add_products(sums[q][1], query, column[1]);
            }
        }
        __m256 low[TILE_QUERIES], high[TILE_QUERIES];
        for (size_t q = 0; q < TILE_QUERIES; q++) {
            low[q] = score(sums[q][0], tile->units[q], block, p * PANEL_WIDTH);
            high[q] = score(sums[q][1], tile->units[q], block, p * PANEL_WIDTH + LANES);
        }
        keep_survivors(tile, p, low, high, hits);
    }
}

void cpu_kernels_avx2_int16(CpuKernels *kernels) {
    kernels->quantise_panel = quantise_panel;
    kernels->quantise_query = quantise_query;
    kernels->filter_int16 = filter_int16;
}
