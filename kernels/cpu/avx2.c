// AVX2 with FMA. A tile is 6 queries x 16 points, in 12 of the 16 registers.
#include "kernels/cpu/avx2.h"
#include "kernels/cpu/selection_loops.h"

static float centre_row(const float *row, float scale, const float *centre, size_t dim,
                        float *centred) {
    __m256 norms[2] = {0};
    size_t d = 0;
    for (; d + PANEL_WIDTH <= dim; d += PANEL_WIDTH) {
        for (size_t half = 0, at = d; half < 2; half++, at += LANES) {
            const __m256 value = _mm256_fmsub_ps(_mm256_loadu_ps(row + at), _mm256_set1_ps(scale),
                                                 _mm256_loadu_ps(centre + at));
            _mm256_storeu_ps(centred + at, value);
            norms[half] = _mm256_fmadd_ps(value, value, norms[half]);
        }
    }
    const __m256 lanes = norms[0] + norms[1];
    const __m128 sums = _mm256_castps256_ps128(lanes) + _mm256_extractf128_ps(lanes, 1);
    const float rest = d < dim ? cpu_centre(row + d, scale, centre + d, dim - d, centred + d) : 0;
    return (sums[0] + sums[2]) + (sums[1] + sums[3]) + rest;
}

static unsigned survivors(const float scores[PANEL_WIDTH], float limit) {
    return surviving_lanes(_mm256_load_ps(scores), _mm256_load_ps(scores + LANES), limit);
}

static void filter(const Tile *tile, const Block *block, Hits hits[TILE_QUERIES]) {
    const size_t dim = block->dim;
    const float *column = block->panels;
    for (size_t p = 0; p < block->panel_count; p++) {
        __m256 low[TILE_QUERIES], high[TILE_QUERIES];
        for (size_t q = 0; q < TILE_QUERIES; q++) {
            low[q] = _mm256_load_ps(block->biases + p * PANEL_WIDTH);
            high[q] = _mm256_load_ps(block->biases + p * PANEL_WIDTH + LANES);
        }
        for (size_t d = 0; d < dim; d++, column += PANEL_WIDTH) {
            const __m256 points_low = _mm256_load_ps(column),
                         points_high = _mm256_load_ps(column + LANES);
            for (size_t q = 0; q < TILE_QUERIES; q++) {
                const __m256 query = _mm256_set1_ps(tile->queries[q][d]);
                low[q] = _mm256_fnmadd_ps(query, points_low, low[q]);
                high[q] = _mm256_fnmadd_ps(query, points_high, high[q]);
            }
        }
        keep_survivors(tile, p, low, high, hits);
    }
}

static inline __m256d load_widened(const float *values) {
    return _mm256_cvtps_pd(_mm_loadu_ps(values));
}

static inline double total_of(const __m256d sums[4]) {
    const __m256d lanes = (sums[0] + sums[1]) + (sums[2] + sums[3]);
    return (lanes[0] + lanes[2]) + (lanes[1] + lanes[3]);
}

static inline double scaled_distance(const float *a, double a_scale, const float *b, double b_scale,
                                     size_t dim) {
    __m256d sums[4] = {0};
    size_t d = 0;
    for (; d + 16 <= dim; d += 16) {
        for (size_t i = 0; i < 4; i++) {
            const __m256d difference =
                load_widened(a + d + 4 * i) * a_scale - load_widened(b + d + 4 * i) * b_scale;
            sums[i] = _mm256_fmadd_pd(difference, difference, sums[i]);
        }
    }
    double sum = total_of(sums);
    for (; d < dim; d++) {
        const double difference = a[d] * a_scale - b[d] * b_scale;
        sum += difference * difference;
    }
    return sum;
}

static double distance(const float *a, const float *b, size_t dim) {
    return scaled_distance(a, 1, b, 1, dim);
}

static double product(const float *a, const float *b, size_t dim) {
    __m256d sums[4] = {0};
    size_t d = 0;
    for (; d + 16 <= dim; d += 16)
        for (size_t i = 0; i < 4; i++)
            sums[i] =
                _mm256_fmadd_pd(load_widened(a + d + 4 * i), load_widened(b + d + 4 * i), sums[i]);
    double sum = total_of(sums);
    for (; d < dim; d++)
        sum += (double)a[d] * b[d];
    return sum;
}

static void pair_distances(const float *lanes, const Block *block, float *distances) {
    const size_t width = block->panel_count * PANEL_WIDTH, values = block->dim * PANEL_WIDTH;
    for (size_t p = 0; p < block->panel_count; p++) {
        const float *panel = block->panels + p * values;
        __m256 sums[PAIR_ROWS][2] = {0};
        for (size_t at = 0; at < values; at += PANEL_WIDTH) {
            for (size_t row = 0; row < PAIR_ROWS; row++) {
                for (size_t half = 0; half < 2; half++) {
                    const __m256 difference =
                        _mm256_load_ps(panel + at + half * LANES) - lanes[at + row];
                    sums[row][half] = _mm256_fmadd_ps(difference, difference, sums[row][half]);
                }
            }
        }
        for (size_t row = 0; row < PAIR_ROWS; row++)
            for (size_t half = 0; half < 2; half++)
                _mm256_store_ps(distances + row * width + p * PANEL_WIDTH + half * LANES,
                                sums[row][half]);
    }
}

static double multiply_add_loop(size_t rounds, float *sink) {
    enum { CHAINS = 12 };
    __m256 chains[CHAINS];
    for (size_t i = 0; i < CHAINS; i++)
        chains[i] = _mm256_set1_ps(*sink + (float)i);
    for (size_t round = 0; round < rounds; round++)
        for (size_t i = 0; i < CHAINS; i++)
            chains[i] = _mm256_fmadd_ps(chains[i], _mm256_set1_ps(0.75F), _mm256_set1_ps(1));
    for (size_t i = 0; i < CHAINS; i++)
        *sink += chains[i][0];
    return 2.0 * CHAINS * LANES * (double)rounds;
}

void cpu_kernels_avx2(CpuKernels *kernels) {
    kernels->centre = centre_row;
    kernels->filter = filter;
    kernels->survivors = survivors;
    kernels->kth_bound = kth_bound;
    kernels->rank_keys = rank_keys;
    kernels->most_ranked_keys = 80;
    kernels->distance = distance;
    kernels->scaled_distance = scaled_distance;
    kernels->product = product;
    kernels->pair_distances = pair_distances;
    kernels->multiply_add_loop = multiply_add_loop;
}
