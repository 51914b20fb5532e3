// The kernels for codes under AVX2. A tile is 6 queries x 1 panel.
#include <immintrin.h>
#include <stdint.h>

typedef int32_t Words __attribute__((vector_size(32)));
typedef int32_t FourWords __attribute__((vector_size(16)));
typedef float Floats __attribute__((vector_size(32)));

enum { TILE_VECTORS = 2, SIGNED_LEVELS = 0 };

// Two products are added in 16 bits, which hold 2 * 255 * 63.
enum { MOST_QUERY_VALUE = 63 };

// Left to itself, gcc regroups integer sums and copies them from register to register.
static inline Words add_products(Words sum, Words levels, Words values) {
    const __m256i pairs = _mm256_maddubs_epi16((__m256i)levels, (__m256i)values);
    __asm__("vpaddd %1, %0, %0" : "+x"(sum) : "x"(_mm256_madd_epi16(pairs, _mm256_set1_epi16(1))));
    return sum;
}

static inline Floats multiply_add(Floats a, Floats b, Floats sum) {
    return _mm256_fmadd_ps(a, b, sum);
}

static inline FourWords total_of_each(const Words sums[4]) {
    const __m256i halves = _mm256_hadd_epi32(_mm256_hadd_epi32((__m256i)sums[0], (__m256i)sums[1]),
                                             _mm256_hadd_epi32((__m256i)sums[2], (__m256i)sums[3]));
    return (FourWords)_mm256_castsi256_si128(halves) +
           (FourWords)_mm256_extracti128_si256(halves, 1);
}

static inline unsigned surviving_lanes(Floats scores, float limit) {
    return (unsigned)_mm256_movemask_ps(_mm256_cmp_ps(scores, _mm256_set1_ps(limit), _CMP_NGT_UQ));
}

#include "kernels/cpu/code_loops.h"

void code_kernels_avx2(CodeKernels *kernels) {
    *kernels = (CodeKernels){MOST_QUERY_VALUE, rotate, quantise, multiply, score, filter};
}
