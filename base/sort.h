#pragma once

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
