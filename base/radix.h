// Radix sort of 64-bit words by a range of their bits.
#pragma once

#include "base/error.h"
#include "base/sizes.h"

// A stable sort by the bits from `first_bit` up to `end_bit`. It works a byte at a time, so up to
// seven higher bits may count too. Returns whichever of `words` and `spare` holds the result.
uint64_t *radix_sort(uint64_t *words, uint64_t *spare, size_t count, unsigned first_bit,
                     unsigned end_bit);

// The same sort in parallel. No word may have a bit set from `end_bit` up. The result is in
// `words`.
MUST_CHECK Status radix_sort_parallel(uint64_t *words, uint64_t *spare, size_t count,
                                      unsigned first_bit, unsigned end_bit, Error *error);

// How many bits the numbers below `bound` take.
static inline unsigned bits_below(size_t bound) {
    return bound > 1 ? 64 - (unsigned)__builtin_clzll(bound - 1) : 0;
}
