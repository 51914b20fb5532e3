// AVX-512F, and VNNI for the int16 filter. A tile is 6 queries x 4 panels, in 24 of the 32
// registers. Packing and quantising are bound by memory, so they stay with AVX2.
#include "kernels/cpu/kernels.h"

#include "kernels/cpu/avx512.h"
#include "kernels/cpu/bisection_loop.h"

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

static unsigned survivors(const float scores[PANEL_WIDTH], float limit) {
    return surviving_lanes(_mm512_loadu_ps(scores), limit);
}

typedef uint64_t Keys __attribute__((vector_size(64), may_alias));

// Each place takes the least of its own key and the greater of the new key and the one before it,
// so no branch depends on where the key belongs.
static size_t insert_sorted(uint64_t *list, size_t width, const uint64_t *keys, size_t count) {
    enum { LANES = 8, FLAGS = 3 };
    __m512i *vectors = (__m512i *)list;
    const size_t end = divide_up(width, LANES);
    size_t least = width;
    for (size_t i = 0; i < count; i++) {
        const __m512i key = _mm512_set1_epi64((int64_t)keys[i]);
        size_t place = 0;
        for (size_t v = 0; v < end; v++)
            place += (size_t)__builtin_popcountll(WIDENED_MASK(_mm512_cmplt_epu64_mask(vectors[v], key)));
        if (place >= width || (list[place] ^ keys[i]) <= FLAGS)
            continue;
        least = min_size(least, place);
        Keys before = {0};
        for (size_t v = 0; v < end; v++) {
            const Keys own = (Keys)vectors[v];
            const Keys shifted = __builtin_shufflevector(before, own, 7, 8, 9, 10, 11, 12, 13, 14);
            vectors[v] = _mm512_min_epu64((__m512i)own, _mm512_max_epu64((__m512i)shifted, key));
            before = own;
        }
    }
    return least;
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
INLINED double scaled_distance(const float *a, double a_scale, const float *b, double b_scale, size_t dim) {
    Doubles sums[2] = {0};
    size_t d = 0;
    for (; d + 16 <= dim; d += 16) {
        for (size_t i = 0; i < 2; i++) {
            const Doubles difference = load_widened(a + d + 8 * i) * a_scale - load_widened(b + d + 8 * i) * b_scale;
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
    kernels->kth_bound = kth_bound;
    kernels->survivors = survivors;
    kernels->insert_sorted = insert_sorted;
    kernels->distance = distance;
    kernels->scaled_distance = scaled_distance;
    kernels->multiply_add_loop = multiply_add_loop;
    // Without VNNI, the int16 filter is no faster than the float32 one.
    kernels->filter_int16 = kernels->quantise_panel && HAS_VNNI ? filter_int16 : NULL;
    if (HAS_VNNI)
        code_kernels_avx512(&kernels->codes);
}
