#pragma once

#include <stdint.h>
#include <stdlib.h>

// For qsort: -1, 0 or 1.
static inline int compare_doubles(double a, double b) {
    return (a > b) - (a < b);
}

static inline int doubles_ascending(const void *a, const void *b) {
    return compare_doubles(*(const double *)a, *(const double *)b);
}

static inline void sort_doubles(double *values, size_t count) {
    qsort(values, count, sizeof *values, doubles_ascending);
}

// How many of the ascending values are below `value`.
static inline size_t count_below(const uint32_t *values, size_t count, uint32_t value) {
    size_t low = 0;
    for (; count > 1; count -= count / 2)
        low += values[low + count / 2] < value ? count / 2 : 0;
    return low + (count > 0 && values[low] < value);
}
