// AVX-512F, and VNNI for the int16 filter. A tile is 6 queries x 4 panels, in 24 of the 32
// registers. Packing and quantising are bound by memory, so they stay with AVX2.
#include "kernels/cpu/kernels.h"

#include "kernels/cpu/avx512.h"

enum { TILE_PANELS = 4 };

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

// The same bits as AVX2's kernel, two panels at a time.
INLINED void measure_pairs(const float *lanes, const Block *block, size_t first, size_t count,
                           float *distances) {
    const size_t width = block->panel_count * PANEL_WIDTH, values = block->dim * PANEL_WIDTH;
    __m512 sums[PAIR_ROWS][2] = {0};
    for (size_t at = 0; at < values; at += PANEL_WIDTH) {
        for (size_t row = 0; row < PAIR_ROWS; row++) {
            for (size_t p = 0; p < count; p++) {
                const __m512 difference =
                    _mm512_load_ps(block->panels + (first + p) * values + at) - lanes[at + row];
                sums[row][p] = _mm512_fmadd_ps(difference, difference, sums[row][p]);
            }
        }
    }
    for (size_t row = 0; row < PAIR_ROWS; row++)
        for (size_t p = 0; p < count; p++)
            _mm512_storeu_ps(distances + row * width + (first + p) * PANEL_WIDTH, sums[row][p]);
}

static void pair_distances(const float *lanes, const Block *block, float *distances) {
    size_t p = 0;
    for (; p + 2 <= block->panel_count; p += 2)
        measure_pairs(lanes, block, p, 2, distances);
    if (p < block->panel_count)
        measure_pairs(lanes, block, p, 1, distances);
}

typedef double Doubles __attribute__((vector_size(64)));

INLINED Doubles load_widened(const float *values) {
#if defined(ANNGRID_EMULATE_AVX512) // SIMDe lacks the instruction
    return __builtin_convertvector(_mm256_loadu_ps(values), Doubles);
#else
    return _mm512_cvtps_pd(_mm256_loadu_ps(values));
#endif
}

// The sums are those of AVX2's kernel, so a distance has the same bits under both.
INLINED double scaled_distance(const float *a, double a_scale, const float *b, double b_scale,
                               size_t dim) {
    Doubles sums[2] = {0};
    size_t d = 0;
    for (; d + 16 <= dim; d += 16) {
        for (size_t i = 0; i < 2; i++) {
            const Doubles difference =
                load_widened(a + d + 8 * i) * a_scale - load_widened(b + d + 8 * i) * b_scale;
            sums[i] = _mm512_fmadd_pd(difference, difference, sums[i]);
        }
    }
    double lanes[4];
    for (size_t i = 0; i < 4; i++)
        lanes[i] = (sums[0][i] + sums[0][4 + i]) + (sums[1][i] + sums[1][4 + i]);
    double sum = (lanes[0] + lanes[2]) + (lanes[1] + lanes[3]);
    for (; d < dim; d++) {
        const double difference = a[d] * a_scale - b[d] * b_scale;
        sum += difference * difference;
    }
    return sum;
}

static double distance(const float *a, const float *b, size_t dim) {
    return scaled_distance(a, 1, b, 1, dim);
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
    kernels->pair_distances = pair_distances;
    kernels->distance = distance;
    kernels->scaled_distance = scaled_distance;
    kernels->multiply_add_loop = multiply_add_loop;
    // Without VNNI, the int16 filter is no faster than the float32 one.
    kernels->filter_int16 = kernels->quantise_panel && HAS_VNNI ? filter_int16 : NULL;
    if (HAS_VNNI)
        code_kernels_avx512(&kernels->codes);
}
