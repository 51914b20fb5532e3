// Keeping the compiler from rearranging code around a value.
#pragma once

#include <stdint.h>

// Hides a variable's value from the compiler, so that the code around it stays as it is written.
#define OPAQUE(variable) __asm__("" : "+r"(variable))

// The result of an AVX-512 comparison, as a wider integer. gcc 12 may fold a plain conversion into
// the comparison, spill the narrow mask, and load it back wide with whatever lay beside it.
#define WIDENED_MASK(mask)                                                                         \
    ({                                                                                             \
        __typeof__(mask) narrow = (mask);                                                          \
        OPAQUE(narrow);                                                                            \
        (uint64_t) narrow;                                                                         \
    })
