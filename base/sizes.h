// Arithmetic on counts, and the limits that hold on every device.
#pragma once

#include <stddef.h>
#include <stdint.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define KIB ((size_t)1 << 10)
#define MIB ((size_t)1 << 20)

enum { MAX_POINTS = INT32_MAX, MAX_DIM = 65536, MAX_K = 1024 };

static inline size_t min_size(size_t a, size_t b) {
    return a < b ? a : b;
}

static inline size_t max_size(size_t a, size_t b) {
    return a > b ? a : b;
}

static inline size_t clamp_size(size_t value, size_t least, size_t most) {
    return max_size(least, min_size(value, most));
}

static inline size_t divide_up(size_t value, size_t divisor) {
    return (value + divisor - 1) / divisor;
}

static inline size_t round_up(size_t value, size_t multiple) {
    return divide_up(value, multiple) * multiple;
}

// The length of a part, when `total` is cut as evenly as possible into the fewest parts of at most
// `most`.
static inline size_t even_part(size_t total, size_t most) {
    return total <= most ? total : divide_up(total, divide_up(total, most));
}

// Where a part starts, when `total` is cut into `parts` that differ by one at most.
static inline size_t part_start(size_t part, size_t parts, size_t total) {
    return part * total / parts;
}

static inline size_t power_of_two_above(size_t value) {
    size_t power = 1;
    while (power < value)
        power *= 2;
    return power;
}
