// Inclusive prefix sums, which turn counts into offsets. `sums` may be the same array as `counts`.
#pragma once

#include "base/sizes.h"

static inline void prefix_sums(const uint64_t *counts, size_t count, uint64_t *sums) {
    uint64_t sum = 0;
#pragma GCC unroll 4
    for (size_t i = 0; i < count; i++)
        sums[i] = sum += counts[i];
}

static inline void prefix_sums_32(const uint32_t *counts, size_t count, uint32_t *sums) {
    uint32_t sum = 0;
#pragma GCC unroll 4
    for (size_t i = 0; i < count; i++)
        sums[i] = sum += counts[i];
}
