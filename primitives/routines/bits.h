// The routines of packed booleans, a word at a time.
#pragma once

#include "primitives/routines/common.h"

static size_t words_of(const Array *array) {
    return divide_up(array->count, WORD_BITS);
}

INLINE bool combine_bits(const PrimitiveCall *call, const Array *out, Op op) {
    const uint64_t *restrict x = call->x.values, *restrict y = call->y.values;
    uint64_t *restrict results = out->values;
    for (size_t i = 0, words = words_of(out); i < words; i++)
        results[i] = op == OP_MULTIPLY ? x[i] & y[i]
                     : op == OP_LESS   ? ~x[i] & y[i]
                                       : ~(x[i] ^ y[i]);
    return true;
}

static bool multiply_bits(const PrimitiveCall *call, Array *out) {
    return combine_bits(call, out, OP_MULTIPLY);
}

static bool less_bits(const PrimitiveCall *call, Array *out) {
    return combine_bits(call, out, OP_LESS);
}

static bool equal_bits(const PrimitiveCall *call, Array *out) {
    return combine_bits(call, out, OP_EQUAL);
}

INLINE bool count_ones(const PrimitiveCall *call, const Array *out) {
    const uint64_t *x = call->x.values;
    uint64_t total = 0;
#pragma GCC unroll 4
    for (size_t i = 0, words = words_of(&call->x); i < words; i++)
        total += (uint64_t)__builtin_popcountll(x[i]);
    *(double *)out->values = (double)total;
    return true;
}

#if defined(__AVX512BW__)
__attribute__((target("avx512vpopcntdq"))) static bool
count_ones_in_vectors(const PrimitiveCall *call, Array *out) {
    return count_ones(call, out);
}
#endif

static bool sum_bits(const PrimitiveCall *call, Array *out) {
#if defined(__AVX512BW__)
    if (__builtin_cpu_supports("avx512vpopcntdq"))
        return count_ones_in_vectors(call, out);
#endif
    return count_ones(call, out);
}

// Each word is first scanned alone, which vectorises. A second pass inverts the words that have an
// odd number of ones before them.
static bool scan_xor_bits(const PrimitiveCall *call, Array *out) {
    const uint64_t *restrict x = call->x.values;
    uint64_t *restrict results = out->values, carried = 0;
    const size_t words = words_of(out);
    for (size_t i = 0; i < words; i++) {
        uint64_t word = x[i];
#pragma GCC unroll 6
        for (unsigned shift = 1; shift < WORD_BITS; shift *= 2)
            word ^= word << shift;
        results[i] = word;
    }
#pragma GCC unroll 4
    for (size_t i = 0; i < words; i++) {
        const uint64_t last = -(results[i] >> (WORD_BITS - 1));
        results[i] ^= carried;
        carried ^= last;
    }
    return true;
}

INLINE uint64_t swap_bits(uint64_t word, uint64_t lower, unsigned distance) {
    return (word >> distance & lower) | (word & lower) << distance;
}

INLINE uint64_t reverse_word(uint64_t word) {
    word = swap_bits(__builtin_bswap64(word), 0x0f0f0f0f0f0f0f0f, 4);
    return swap_bits(swap_bits(word, 0x3333333333333333, 2), 0x5555555555555555, 1);
}

static bool reverse_bits(const PrimitiveCall *call, Array *out) {
    const uint64_t *restrict x = call->x.values;
    uint64_t *restrict results = out->values;
    const size_t last = words_of(out) - 1, unused = (last + 1) * WORD_BITS - out->count;
    for (size_t i = 0; i < last; i++)
        results[i] =
            reverse_word(x[last - i] << unused | x[last - i - 1] >> 1 >> (WORD_BITS - 1 - unused));
    results[last] = reverse_word(x[0] << unused);
    return true;
}

// Eight repeats of the argument end on a byte boundary, so the rest can be copied as bytes.
static bool reshape_bits(const PrimitiveCall *call, Array *out) {
    const uint64_t *x = call->x.values;
    uint64_t *results = out->values;
    const size_t period = call->x.count,
                 words = min_size(divide_up(8 * period, WORD_BITS), words_of(out));
    memset(results, 0, words * sizeof *results);
    for (size_t start = 0; start < words * WORD_BITS; start += period) {
        const size_t shift = start % WORD_BITS;
        for (size_t i = 0, word = start / WORD_BITS; i < words_of(&call->x) && word < words;
             i++, word++) {
            results[word] |= x[i] << shift;
            if (word + 1 < words)
                results[word + 1] |= x[i] >> 1 >> (WORD_BITS - 1 - shift);
        }
    }
    repeat_bytes(out->values, period, array_bytes(out));
    return true;
}

static void add_routines_bits(Routines *routines) {
    routines->of[OP_MULTIPLY][TYPE_BIT] = multiply_bits;
    routines->of[OP_LESS][TYPE_BIT] = less_bits;
    routines->of[OP_EQUAL][TYPE_BIT] = equal_bits;
    routines->of[OP_SUM][TYPE_BIT] = sum_bits;
    routines->of[OP_SCAN_XOR][TYPE_BIT] = scan_xor_bits;
    routines->of[OP_REVERSE][TYPE_BIT] = reverse_bits;
    routines->of[OP_RESHAPE][TYPE_BIT] = reshape_bits;
}
