// A list of values of one type.
#pragma once

#include "base/sizes.h"

#include <stdbool.h>

typedef enum {
    TYPE_I8,
    TYPE_I16,
    TYPE_I32,
    TYPE_F32,
    TYPE_F64,
    TYPE_BIT,
    TYPE_I64,
    TYPE_COUNT
} ArrayType;

extern const char *const array_type_names[TYPE_COUNT + 1];

enum { WORD_BITS = 64 };

// Bits are packed into 64-bit words, lowest bit first. The unused bits of the last word are zero in
// an input, and undefined in a result. Floats are finite.
typedef struct {
    void *values;
    size_t count;
    ArrayType type;
} Array;

static inline size_t type_bits(ArrayType type) {
    return (const size_t[]){8, 16, 32, 32, 64, 1, 64}[type];
}

static inline bool type_is_float(ArrayType type) {
    return type == TYPE_F32 || type == TYPE_F64;
}

// The type of a result that overflows `type`. Floats are not widened.
static inline ArrayType type_wider(ArrayType type) {
    return type == TYPE_I8    ? TYPE_I16
           : type == TYPE_I16 ? TYPE_I32
           : type == TYPE_I32 ? TYPE_F64
                              : type;
}

static inline size_t array_bytes(const Array *array) {
    return array->type == TYPE_BIT ? round_up(array->count, WORD_BITS) / 8
                                   : array->count * type_bits(array->type) / 8;
}

// These two are slow. They are for generating inputs and checking results.
double array_get(const Array *array, size_t place);
void array_set(const Array *array, size_t place, double value);
