// What the routines of all types share.
#pragma once

#include "base/groups.h"
#include "base/memory.h"
#include "base/opaque.h"
#include "base/prefix_sums.h"
#include "base/radix.h"
#include "primitives/routine.h"

#include <math.h>
#include <string.h>

// Forces inlining, so that a constant argument selects a branch at compile time.
#define INLINE static inline __attribute__((always_inline))

#define JOIN_NOW(a, b, c) a##b##c
#define JOIN(a, b, c) JOIN_NOW(a, b, c)

// Appends the current element type to a name: PER_TYPE(sum) is sum_i32, for example.
#define PER_TYPE(name) JOIN(name, _, KIND)

// The unsigned integer of a value's size.
#define UNSIGNED JOIN(uint, BITS, _t)

enum { VECTOR_BYTES = 64 }; // of the widest vector register

#if defined(__AVX2__)
#include "primitives/routines/x86.h"
#endif

// Packs 64 bytes, each 0 or 1, into the bits of a word.
INLINE uint64_t pack_flags(const uint8_t flags[WORD_BITS]) {
    uint64_t word = 0;
#if defined(__AVX2__)
    for (size_t i = 0; i < WORD_BITS; i += 32) {
        const __m256i bytes = _mm256_loadu_si256((const void *)(flags + i));
        word |= (uint64_t)(uint32_t)_mm256_movemask_epi8(_mm256_slli_epi16(bytes, 7)) << i;
    }
#else
    for (size_t i = 0; i < WORD_BITS; i += 8) {
        uint64_t bytes;
        memcpy(&bytes, flags + i, sizeof bytes);
        word |= bytes * 0x0102040810204080 >> 56 << i;
    }
#endif
    return word;
}

// Whether a sample of a mask's words has fewer than `ones` bits set per word, on average.
static inline bool looks_sparse(const uint64_t *mask, size_t words, size_t ones) {
    enum { STEP = 16 };
    size_t found = 0;
    for (size_t i = 0; i < words; i += STEP)
        found += (size_t)__builtin_popcountll(mask[i]);
    return found * STEP < ones * words;
}

// Repeats the first `period` bytes up to `end`. It doubles them until they fill a block that fits
// the L1 cache, and then copies that block.
static inline void repeat_bytes(char *bytes, size_t period, size_t end) {
    enum { BLOCK = 8192 };
    for (size_t done = period; done < end;) {
        memcpy(bytes + done, bytes, min_size(period, end - done));
        done += period;
        period = period < BLOCK ? done : period;
    }
}

typedef enum { ADDING, SUBTRACTING, MULTIPLYING } Arithmetic;

// An entry of a hash table. The key holds the bits of a value of any type.
typedef struct {
    uint64_t key;
    int32_t number;
} HashSlot;

typedef struct {
    int32_t *numbers; // a table indexed by value, for small types; other types use `slots`
    HashSlot *slots;
    size_t capacity; // the most values that it is meant to hold
    unsigned bits;   // log2 of the number of entries
    int32_t absent;  // the number of a value that is not there
} LookupTable;
