// Packs rows into a panel under AVX2. Rows of every type are transposed as 32-bit words, so narrow
// ones move two or four dimensions with each shuffle, and are widened only afterwards.
#include "kernels/cpu/avx2.h"

enum { WORDS = 4, MOST_STEP = WORDS * 4 };

// Four words of each of eight rows, from the byte `at` on, as one register for each word.
INLINED void load_transposed(const void *const rows[LANES], size_t at, __m256 words[WORDS]) {
    __m256 pairs[4];
    for (size_t i = 0; i < 4; i++)
        pairs[i] =
            _mm256_castsi256_ps(_mm256_loadu2_m128i((const void *)((const char *)rows[i + 4] + at),
                                                    (const void *)((const char *)rows[i] + at)));
    const __m256 low01 = _mm256_unpacklo_ps(pairs[0], pairs[1]);
    const __m256 low23 = _mm256_unpacklo_ps(pairs[2], pairs[3]);
    const __m256 high01 = _mm256_unpackhi_ps(pairs[0], pairs[1]);
    const __m256 high23 = _mm256_unpackhi_ps(pairs[2], pairs[3]);
    words[0] = _mm256_shuffle_ps(low01, low23, 0x44);
    words[1] = _mm256_shuffle_ps(low01, low23, 0xee);
    words[2] = _mm256_shuffle_ps(high01, high23, 0x44);
    words[3] = _mm256_shuffle_ps(high01, high23, 0xee);
}

// The element `part` of each word, as a float.
INLINED __m256 widen_part(ElementType element, __m256 words, int part) {
    const __m256i bits = _mm256_castps_si256(words);
    if (element == ELEMENT_UINT8)
        return _mm256_cvtepi32_ps(_mm256_srli_epi32(bits, 8 * part) & _mm256_set1_epi32(0xff));
    if (element == ELEMENT_INT8)
        return _mm256_cvtepi32_ps(_mm256_srai_epi32(_mm256_slli_epi32(bits, 24 - 8 * part), 24));
    if (element == ELEMENT_FLOAT32)
        return words;
    const __m256i by_part = _mm256_set_epi64x(0x0f0e0b0a07060302, 0x0d0c090805040100,
                                              0x0f0e0b0a07060302, 0x0d0c090805040100);
    const __m256i halves = _mm256_permute4x64_epi64(_mm256_shuffle_epi8(bits, by_part), 0xd8);
    return _mm256_cvtph_ps(part ? _mm256_extracti128_si256(halves, 1)
                                : _mm256_castsi256_si128(halves));
}

// Packs the dimensions that fill whole steps of four words, and returns how many they are.
INLINED size_t pack_steps(ElementType element, const void *const rows[PANEL_WIDTH],
                          const float scales[PANEL_WIDTH], const float *centre, size_t dim,
                          float *panel, float squared_norms[PANEL_WIDTH]) {
    const size_t parts = sizeof(float) / element_bytes(element), step = WORDS * parts;
    const size_t whole = dim / step * step;
    for (size_t half = 0; half < PANEL_WIDTH; half += LANES) {
        const __m256 scale = _mm256_loadu_ps(scales + half);
        __m256 norms[4] = {0}, words[WORDS];
        for (size_t d = 0; d < whole; d += step) {
            load_transposed(rows + half, d * element_bytes(element), words);
#pragma GCC unroll 16
            for (size_t i = 0; i < step; i++) {
                const __m256 value =
                    _mm256_fmsub_ps(widen_part(element, words[i / parts], (int)(i % parts)), scale,
                                    _mm256_broadcast_ss(centre + d + i));
                _mm256_store_ps(panel + (d + i) * PANEL_WIDTH + half, value);
                norms[i % 4] = _mm256_fmadd_ps(value, value, norms[i % 4]);
            }
        }
        _mm256_storeu_ps(squared_norms + half, norms[0] + norms[1] + norms[2] + norms[3]);
    }
    return whole;
}

static void pack(const float *const rows[PANEL_WIDTH], const float scales[PANEL_WIDTH],
                 const float *centre, size_t dim, float *panel, float squared_norms[PANEL_WIDTH]) {
    const void *starts[PANEL_WIDTH];
    for (size_t lane = 0; lane < PANEL_WIDTH; lane++)
        starts[lane] = rows[lane];
    const size_t whole =
        pack_steps(ELEMENT_FLOAT32, starts, scales, centre, dim, panel, squared_norms);
    cpu_pack_rest(rows, scales, centre, whole, dim, panel, squared_norms);
}

// The last few dimensions are widened and packed as floats, which gives the panel the same bits.
static void pack_narrow(const void *const rows[PANEL_WIDTH], ElementType element,
                        const float scales[PANEL_WIDTH], const float *centre, size_t dim,
                        float *panel, float squared_norms[PANEL_WIDTH]) {
    const size_t whole =
        WITH_CONSTANT_ELEMENT(element, pack_steps, rows, scales, centre, dim, panel, squared_norms);
    if (whole == dim)
        return;
    float rests[PANEL_WIDTH][MOST_STEP], rest_norms[PANEL_WIDTH];
    const float *rest_rows[PANEL_WIDTH];
    for (size_t lane = 0; lane < PANEL_WIDTH; lane++) {
        elements_widen((const char *)rows[lane] + whole * element_bytes(element), element,
                       dim - whole, rests[lane]);
        rest_rows[lane] = rests[lane];
    }
    pack(rest_rows, scales, centre + whole, dim - whole, panel + whole * PANEL_WIDTH, rest_norms);
    for (size_t lane = 0; lane < PANEL_WIDTH; lane++)
        squared_norms[lane] += rest_norms[lane];
}

void cpu_kernels_avx2_pack(CpuKernels *kernels) {
    kernels->pack = pack;
    kernels->pack_narrow = pack_narrow;
}
