// The x86 vector register of this instruction set, and the shuffles of a scan across it.
#pragma once

#include <immintrin.h>

#if defined(__AVX512BW__)
typedef __m512i Register;
#define INTRINSIC(name) _mm512_##name
#else
typedef __m256i Register;
#define INTRINSIC(name) _mm256_##name
#include "primitives/routines/shuffle_tables.h"
#endif

// The intrinsic, the vector type and the number of lanes for the current element type.
#define TYPED(name) JOIN(INTRINSIC(name), _, SUFFIX)
#define VECTOR __typeof__(TYPED(set1)(0))
#define LANES (sizeof(Register) / sizeof(VALUE))

INLINE Register register_load(const void *from) {
    Register values;
    memcpy(&values, from, sizeof values);
    return values;
}

INLINE void register_store(void *to, Register values) {
    memcpy(to, &values, sizeof values);
}

#if defined(__AVX512BW__)
// The operand of one step of a scan: each lane gets the value `bytes` bytes below it, or the value
// of `neutral` if there is none. `bytes` is a power of two.
INLINE Register register_step(Register values, Register neutral, size_t bytes, size_t size) {
    (void)size;
    switch (bytes) {
    case 1:
        return _mm512_alignr_epi8(values, _mm512_alignr_epi32(values, neutral, 12), 15);
    case 2:
        return _mm512_alignr_epi8(values, _mm512_alignr_epi32(values, neutral, 12), 14);
    case 4:
        return _mm512_alignr_epi32(values, neutral, 15);
    case 8:
        return _mm512_alignr_epi32(values, neutral, 14);
    case 16:
        return _mm512_alignr_epi32(values, neutral, 12);
    default:
        return _mm512_alignr_epi32(values, neutral, 8);
    }
}

// The last value, of `size` bytes, in every lane.
INLINE Register register_last(Register values, size_t size) {
    const Register word = _mm512_permutexvar_epi64(_mm512_set1_epi64(7), values);
    const int bytes = size == 1 ? 0x07070707 : size == 2 ? 0x07060706 : 0x07060504;
    return size == 8 ? word : _mm512_shuffle_epi8(word, _mm512_set1_epi32(bytes));
}
#else
INLINE Register last_of_each_half(Register values, size_t size) {
    const int64_t bytes = size == 1   ? 0x0f0f0f0f0f0f0f0f
                          : size == 2 ? 0x0f0e0f0e0f0e0f0e
                          : size == 4 ? 0x0f0e0d0c0f0e0d0c
                                      : 0x0f0e0d0c0b0a0908;
    return _mm256_shuffle_epi8(values, _mm256_set1_epi64x(bytes));
}

// Moving values between a register's halves is slow, so the halves are scanned separately until the
// last step.
INLINE Register register_step(Register values, Register neutral, size_t bytes, size_t size) {
    switch (bytes) {
    case 1:
        return _mm256_alignr_epi8(values, neutral, 15);
    case 2:
        return _mm256_alignr_epi8(values, neutral, 14);
    case 4:
        return _mm256_alignr_epi8(values, neutral, 12);
    case 8:
        return _mm256_alignr_epi8(values, neutral, 8);
    default:
        return _mm256_permute2x128_si256(last_of_each_half(values, size), neutral, 0x03);
    }
}

INLINE Register register_last(Register values, size_t size) {
    return last_of_each_half(_mm256_permute2x128_si256(values, values, 0x11), size);
}
#endif
