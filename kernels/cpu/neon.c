// NEON on AArch64. A tile is 6 queries x 16 points, in 24 of the 32 registers. Ranking stays with
// plain C, which compiles to NEON here.
#include "kernels/cpu/kernels.h"

#include <arm_neon.h>

enum { LANES = 4, PARTS = PANEL_WIDTH / LANES };

// Dimensions d to d + 3 of four rows, as one register a dimension.
static inline void load_transposed(const float *const rows[LANES], size_t d,
                                   float32x4_t columns[4]) {
    const float32x4x2_t even = vzipq_f32(vld1q_f32(rows[0] + d), vld1q_f32(rows[2] + d));
    const float32x4x2_t odd = vzipq_f32(vld1q_f32(rows[1] + d), vld1q_f32(rows[3] + d));
    for (size_t i = 0; i < 2; i++) {
        columns[2 * i] = vzip1q_f32(even.val[i], odd.val[i]);
        columns[2 * i + 1] = vzip2q_f32(even.val[i], odd.val[i]);
    }
}

static void pack(const float *const rows[PANEL_WIDTH], const float scales[PANEL_WIDTH],
                 const float *centre, size_t dim, float *panel, float squared_norms[PANEL_WIDTH]) {
    const size_t whole = dim / 4 * 4;
    for (size_t lane = 0; lane < PANEL_WIDTH; lane += LANES) {
        const float32x4_t scale = vld1q_f32(scales + lane);
        float32x4_t norms = vdupq_n_f32(0), columns[4];
        for (size_t d = 0; d < whole; d += 4) {
            load_transposed(rows + lane, d, columns);
            for (size_t i = 0; i < 4; i++) {
                const float32x4_t value = vfmaq_f32(vdupq_n_f32(-centre[d + i]), columns[i], scale);
                vst1q_f32(panel + (d + i) * PANEL_WIDTH + lane, value);
                norms = vfmaq_f32(norms, value, value);
            }
        }
        vst1q_f32(squared_norms + lane, norms);
    }
    cpu_pack_rest(rows, scales, centre, whole, dim, panel, squared_norms);
}

static unsigned survivors(const float scores[PANEL_WIDTH], float limit) {
    const uint32x4_t bits = {1, 2, 4, 8};
    unsigned mask = 0;
    for (size_t lane = 0; lane < PANEL_WIDTH; lane += LANES) {
        const uint32x4_t above = vcgtq_f32(vld1q_f32(scores + lane), vdupq_n_f32(limit));
        mask |= vaddvq_u32(vbicq_u32(bits, above)) << lane;
    }
    return mask;
}

static void filter(const Tile *tile, const Block *block, Hits hits[TILE_QUERIES]) {
    const size_t dim = block->dim;
    const float *column = block->panels;
    for (size_t p = 0; p < block->panel_count; p++) {
        float32x4_t scores[TILE_QUERIES][PARTS];
        for (size_t q = 0; q < TILE_QUERIES; q++)
            for (size_t i = 0; i < PARTS; i++)
                scores[q][i] = vld1q_f32(block->biases + p * PANEL_WIDTH + i * LANES);
        for (size_t d = 0; d < dim; d++, column += PANEL_WIDTH) {
            for (size_t q = 0; q < TILE_QUERIES; q++) {
                const float32x4_t query = vld1q_dup_f32(tile->queries[q] + d);
                for (size_t i = 0; i < PARTS; i++)
                    scores[q][i] = vfmsq_f32(scores[q][i], query, vld1q_f32(column + i * LANES));
            }
        }
#pragma GCC unroll 6
        for (size_t q = 0; q < TILE_QUERIES; q++) {
            // These minima are NaN if any score is.
            const float32x4_t least = vminq_f32(vminq_f32(scores[q][0], scores[q][1]),
                                                vminq_f32(scores[q][2], scores[q][3]));
            if (vminvq_f32(least) > tile->limits[q])
                continue;
            for (size_t i = 0; i < PARTS; i++)
                vst1q_f32(hits[q].scores[hits[q].count] + i * LANES, scores[q][i]);
            hits_keep(&hits[q], p, survivors(hits[q].scores[hits[q].count], tile->limits[q]));
        }
    }
}

static double multiply_add_loop(size_t rounds, float *sink) {
    enum { CHAINS = 16 };
    float32x4_t chains[CHAINS];
    for (size_t i = 0; i < CHAINS; i++)
        chains[i] = vdupq_n_f32(*sink + (float)i);
    for (size_t round = 0; round < rounds; round++)
        for (size_t i = 0; i < CHAINS; i++)
            chains[i] = vfmaq_f32(chains[i], vdupq_n_f32(0.75F), vdupq_n_f32(0.5F));
    for (size_t i = 0; i < CHAINS; i++)
        *sink += vgetq_lane_f32(chains[i], 0);
    return 2.0 * CHAINS * LANES * (double)rounds;
}

void cpu_kernels_neon(CpuKernels *kernels) {
    kernels->pack = pack;
    kernels->filter = filter;
    kernels->survivors = survivors;
    kernels->multiply_add_loop = multiply_add_loop;
}
