// Kernels that pick and order scores: see kernels.h. The compiler vectorises them, so each
// instruction set's file includes this one.
#pragma once

#include "kernels/cpu/kernels.h"

#include <float.h>
#include <math.h>

static inline size_t count_within(const float *scores, size_t count, float most) {
    unsigned within = 0;
#pragma omp simd reduction(+ : within)
    for (size_t i = 0; i < count; i++)
        within += scores[i] <= most;
    return within;
}

// Unlike selection, bisection has no branch that depends on the scores.
INLINED float bisect(size_t (*count_up_to)(const float *, size_t, float), const float *scores,
                     size_t count, size_t k, float low, float high) {
    enum { BISECTIONS = 7 };
    if (low < -FLT_MAX || count_up_to(scores, count, high) < k)
        return INFINITY;
    for (size_t step = 0; step < BISECTIONS; step++) {
        float ends[] = {low, 0.5F * low + 0.5F * high, high};
        const bool too_few = count_up_to(scores, count, ends[1]) < k;
        low = ends[too_few];
        high = ends[too_few + 1];
    }
    return high;
}

static inline float kth_bound(const float *scores, size_t count, size_t k) {
    float low = FLT_MAX, high = -FLT_MAX;
#pragma omp simd reduction(min : low) reduction(max : high)
    for (size_t i = 0; i < count; i++) {
        const float finite = scores[i] <= FLT_MAX ? scores[i] : -FLT_MAX;
        low = scores[i] < low ? scores[i] : low;
        high = finite > high ? finite : high;
    }
    return bisect(count_within, scores, count, k, low, high);
}

static inline void rank_keys(const int32_t *keys, size_t count, int32_t *ranks) {
    for (size_t first = 0; first < count; first += PANEL_WIDTH) {
        int32_t below[PANEL_WIDTH] = {0};
        for (size_t other = 0; other < count; other++) {
#pragma omp simd
            for (size_t lane = 0; lane < PANEL_WIDTH; lane++)
                below[lane] += keys[other] < keys[first + lane];
        }
        for (size_t lane = 0; lane < PANEL_WIDTH; lane++)
            ranks[first + lane] = below[lane];
    }
}
