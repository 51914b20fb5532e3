// Plain C, in loops that a compiler can turn into the platform's baseline vectors.
#include "kernels/cpu/kernels.h"
#include "kernels/cpu/selection_loops.h"

#include <string.h>

void cpu_pack_rest(const float *const rows[PANEL_WIDTH], const float scales[PANEL_WIDTH],
                   const float *centre, size_t first, size_t dim, float *panel,
                   float squared_norms[PANEL_WIDTH]) {
    for (size_t d = first; d < dim; d++) {
        for (size_t lane = 0; lane < PANEL_WIDTH; lane++) {
            const float value = rows[lane][d] * scales[lane] - centre[d];
            panel[d * PANEL_WIDTH + lane] = value;
            squared_norms[lane] += value * value;
        }
    }
}

static void pack(const float *const rows[PANEL_WIDTH], const float scales[PANEL_WIDTH],
                 const float *centre, size_t dim, float *panel, float squared_norms[PANEL_WIDTH]) {
    memset(squared_norms, 0, PANEL_WIDTH * sizeof *squared_norms);
    cpu_pack_rest(rows, scales, centre, 0, dim, panel, squared_norms);
}

float cpu_centre(const float *row, float scale, const float *centre, size_t dim, float *centred) {
    float squared_norm = 0;
#pragma omp simd reduction(+ : squared_norm)
    for (size_t d = 0; d < dim; d++) {
        centred[d] = row[d] * scale - centre[d];
        squared_norm += centred[d] * centred[d];
    }
    return squared_norm;
}

static unsigned survivors(const float scores[PANEL_WIDTH], float limit) {
    unsigned mask = 0;
    for (unsigned lane = 0; lane < PANEL_WIDTH; lane++)
        mask |= (unsigned)!(scores[lane] > limit) << lane;
    return mask;
}

static void filter(const Tile *tile, const Block *block, Hits hits[TILE_QUERIES]) {
    for (size_t p = 0; p < block->panel_count; p++) {
        const float *panel = block->panels + p * block->dim * PANEL_WIDTH;
        for (size_t q = 0; q < TILE_QUERIES; q++) {
            float scores[PANEL_WIDTH];
            memcpy(scores, block->biases + p * PANEL_WIDTH, sizeof scores);
            for (size_t d = 0; d < block->dim; d++) {
#pragma omp simd
                for (size_t lane = 0; lane < PANEL_WIDTH; lane++)
                    scores[lane] -= tile->queries[q][d] * panel[d * PANEL_WIDTH + lane];
            }
            memcpy(hits[q].scores[hits[q].count], scores, sizeof scores);
            hits_keep(&hits[q], p, survivors(scores, tile->limits[q]));
        }
    }
}

static double scaled_distance(const float *a, double a_scale, const float *b, double b_scale,
                              size_t dim) {
    double sum = 0;
#pragma omp simd reduction(+ : sum)
    for (size_t d = 0; d < dim; d++) {
        const double difference = a[d] * a_scale - b[d] * b_scale;
        sum += difference * difference;
    }
    return sum;
}

static double distance(const float *a, const float *b, size_t dim) {
    return scaled_distance(a, 1, b, 1, dim);
}

static double product(const float *a, const float *b, size_t dim) {
    double sum = 0;
#pragma omp simd reduction(+ : sum)
    for (size_t d = 0; d < dim; d++)
        sum += (double)a[d] * b[d];
    return sum;
}

static inline float square(float value) {
    return value * value;
}

static inline float term(float value, float factor, float query, bool products) {
    return products ? -value * query : square(value * factor - query);
}

INLINED void measure_as(ElementType element, const float *query, const ScaledRows *rows,
                        const int32_t *chosen, size_t count, bool products, float *distances) {
    enum { SUMS = 8 }; // a fixed order of summing, whatever the compiler's vectors are
    for (size_t i = 0; i < count; i++) {
        const void *row =
            (const char *)rows->values + (size_t)chosen[i] * rows->dim * element_bytes(element);
        const float factor = rows->factors[(size_t)chosen[i] * rows->factor_step];
        float sums[SUMS] = {0}, sum = 0;
        size_t d = 0;
        for (; d + SUMS <= rows->dim; d += SUMS) {
#pragma omp simd
            for (size_t lane = 0; lane < SUMS; lane++)
                sums[lane] +=
                    term(element_value(row, element, d + lane), factor, query[d + lane], products);
        }
        for (; d < rows->dim; d++)
            sum += term(element_value(row, element, d), factor, query[d], products);
        for (size_t lane = 0; lane < SUMS; lane++)
            sum += sums[lane];
        distances[i] = sum;
    }
}

static void distances_to(const float *query, const ScaledRows *rows, const int32_t *chosen,
                         size_t count, float *distances) {
    WITH_CONSTANT_ELEMENT(rows->element, measure_as, query, rows, chosen, count, false, distances);
}

static void products_to(const float *query, const ScaledRows *rows, const int32_t *chosen,
                        size_t count, float *distances) {
    WITH_CONSTANT_ELEMENT(rows->element, measure_as, query, rows, chosen, count, true, distances);
}

static void pair_distances(const float *lanes, const Block *block, float *distances) {
    for (size_t row = 0; row < PAIR_ROWS; row++) {
        for (size_t p = 0; p < block->panel_count; p++, distances += PANEL_WIDTH) {
            const float *panel = block->panels + p * block->dim * PANEL_WIDTH;
            float sums[PANEL_WIDTH] = {0};
            for (size_t at = 0; at < block->dim * PANEL_WIDTH; at += PANEL_WIDTH) {
#pragma omp simd
                for (size_t lane = 0; lane < PANEL_WIDTH; lane++)
                    sums[lane] += square(panel[at + lane] - lanes[at + row]);
            }
            memcpy(distances, sums, sizeof sums);
        }
    }
}

static double multiply_add_loop(size_t rounds, float *sink) {
    enum { CHAINS = 48 };
    float chains[CHAINS];
    for (size_t i = 0; i < CHAINS; i++)
        chains[i] = *sink + (float)i;
    for (size_t round = 0; round < rounds; round++)
        for (size_t i = 0; i < CHAINS; i++)
            chains[i] = chains[i] * 0.75F + 1;
    for (size_t i = 0; i < CHAINS; i++)
        *sink += chains[i];
    return 2.0 * CHAINS * (double)rounds;
}

static void cut(Shortlist *list, float limit) {
    float *estimates = list->estimates;
    uint32_t *rows = list->rows;
    size_t kept = 0;
    for (size_t i = 0, count = list->count; i < count; i++) {
        const float estimate = estimates[kept] = estimates[i];
        rows[kept] = rows[i];
        kept += !(estimate > limit);
    }
    list->count = kept;
}

static size_t list_hits(const Hits *hits, size_t hit, size_t first_row, float limit, size_t full,
                        Shortlist *list) {
    Shortlist own = *list;
    for (; hit < hits->count && own.count < full; hit++) {
        for (unsigned lanes = hits->lanes[hit]; lanes; lanes &= lanes - 1) {
            const size_t lane = (size_t)__builtin_ctz(lanes);
            own.rows[own.count] =
                (uint32_t)(first_row + (size_t)hits->panels[hit] * PANEL_WIDTH + lane);
            own.estimates[own.count] = hits->scores[hit][lane];
            own.count += !(hits->scores[hit][lane] > limit);
        }
    }
    list->count = own.count;
    return hit;
}

void cpu_kernels_plain(CpuKernels *kernels) {
    *kernels = (CpuKernels){.widen = elements_widen,
                            .pack = pack,
                            .kth_bound = kth_bound,
                            .cut = cut,
                            .list_hits = list_hits,
                            .rank_keys = rank_keys,
                            .most_ranked_keys = 40,
                            .centre = cpu_centre,
                            .filter = filter,
                            .survivors = survivors,
                            .distance = distance,
                            .scaled_distance = scaled_distance,
                            .product = product,
                            .distances_to = distances_to,
                            .products_to = products_to,
                            .pair_distances = pair_distances,
                            .multiply_add_loop = multiply_add_loop};
}
