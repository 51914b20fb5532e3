// CpuKernels.kth_bound. The compiler vectorises it, so each instruction set's file includes this one.
#pragma once

#include <float.h>
#include <math.h>
#include <stdbool.h>
#include <stddef.h>

enum { BISECTIONS = 7 };

static unsigned count_within(const float *scores, size_t count, float most) {
    unsigned within = 0;
#pragma omp simd reduction(+ : within)
    for (size_t i = 0; i < count; i++)
        within += scores[i] <= most;
    return within;
}

// By bisection, which unlike selection has no branch that depends on the scores.
static float kth_bound(const float *scores, size_t count, size_t k) {
    float low = FLT_MAX, high = -FLT_MAX;
#pragma omp simd reduction(min : low) reduction(max : high)
    for (size_t i = 0; i < count; i++) {
        const float finite = scores[i] <= FLT_MAX ? scores[i] : -FLT_MAX;
        low = scores[i] < low ? scores[i] : low;
        high = finite > high ? finite : high;
    }
    if (low < -FLT_MAX || count_within(scores, count, high) < k)
        return INFINITY;
    for (size_t step = 0; step < BISECTIONS; step++) {
        float ends[] = {low, 0.5F * low + 0.5F * high, high};
        const bool too_few = count_within(scores, count, ends[1]) < k;
        low = ends[too_few];
        high = ends[too_few + 1];
    }
    return high;
}
