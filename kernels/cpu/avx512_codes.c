// The kernels for codes under AVX-512 with VNNI, which multiplies 64 pairs of bytes at once. A tile
// is 6 queries x 4 panels.
#include "kernels/cpu/avx512.h"

typedef int32_t Words __attribute__((vector_size(64)));
typedef int32_t FourWords __attribute__((vector_size(16)));
typedef float Floats __attribute__((vector_size(64)));

enum { TILE_VECTORS = 4, SIGNED_LEVELS = 0 };

// Given the intrinsic, gcc copies every sum through the stack.
static inline Words add_products(Words sum, Words levels, Words values) {
#if defined(ANNGRID_EMULATE_AVX512)
    return (Words)_mm512_dpbusd_epi32((__m512i)sum, (__m512i)levels, (__m512i)values);
#else
    __asm__("vpdpbusd %2, %1, %0" : "+v"(sum) : "v"(levels), "v"(values));
    return sum;
#endif
}

static inline Floats multiply_add(Floats a, Floats b, Floats sum) {
    return _mm512_fmadd_ps(a, b, sum);
}

// Within each quarter, adds the two halves of `a` and of `b`, and interleaves the results.
static inline Words fold(Words a, Words b) {
    return (Words)_mm512_unpacklo_epi32((__m512i)a, (__m512i)b) +
           (Words)_mm512_unpackhi_epi32((__m512i)a, (__m512i)b);
}

static inline FourWords total_of_each(const Words sums[4]) {
    const __m512i quarters = (__m512i)fold(fold(sums[0], sums[2]), fold(sums[1], sums[3]));
    const __m256i halves =
        _mm256_add_epi32(_mm512_castsi512_si256(quarters), _mm512_extracti64x4_epi64(quarters, 1));
    return (FourWords)_mm256_castsi256_si128(halves) +
           (FourWords)_mm256_extracti128_si256(halves, 1);
}

#include "kernels/cpu/code_loops.h"

void code_kernels_avx512(CodeKernels *kernels) {
    *kernels = (CodeKernels){INT8_MAX, rotate, quantise, multiply, score, filter};
}
