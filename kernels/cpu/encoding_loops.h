// The kernels that make codes: see codes.h. The compiler vectorises them, so each instruction set's
// file includes this one.
#pragma once

#include "kernels/cpu/kernels.h"

#include <math.h>

static void butterflies(const float *restrict from, size_t half, float *restrict to) {
#pragma omp simd
    for (size_t i = 0; i < half; i++) {
        to[i] = from[2 * i] + from[2 * i + 1];
        to[half + i] = from[2 * i] - from[2 * i + 1];
    }
}

// Every pass has the same shape, as in Pease's FFT. Each is orthogonal for any even length, so the
// vector needs no padding to a power of two.
static float *rotate(const float *signs, size_t dim, float *values, float *spare) {
    const size_t reach = power_of_two_above(dim);
    const float norm = 1 / sqrtf((float)reach);
#pragma omp simd
    for (size_t d = 0; d < dim; d++)
        values[d] *= signs[d] * norm;
    for (size_t mixed = 1; mixed < reach; mixed *= 2) {
        float *result = spare;
        butterflies(values, dim / 2, result);
        spare = values;
        values = result;
    }
    return values;
}

// The step between 16 levels that loses the least of a normal distribution, in standard deviations.
#define STEP_OF_16_LEVELS 0.335F

// As in RaBitQ, the scale makes the error perpendicular to the vector. A product with a near vector
// then has little of that error.
static float quantise(const float *restrict values, size_t dim, int levels, int offset,
                      uint8_t *restrict out) {
    float squares = 0;
    int32_t largest_bits = 0; // integers compare without regard for NaN, and so in vectors
#pragma omp simd reduction(+ : squares) reduction(max : largest_bits)
    for (size_t d = 0; d < dim; d++) {
        const int32_t magnitude = (int32_t)(float_bits(values[d]) & INT32_MAX);
        largest_bits = magnitude > largest_bits ? magnitude : largest_bits;
        squares += values[d] * values[d];
    }
    const float half = 0.5F * (float)levels, largest = float_from_bits((uint32_t)largest_bits);
    const float step =
        levels == 16 ? STEP_OF_16_LEVELS * sqrtf(squares / (float)dim) : largest / half;
    if (!isnormal(squares) || !isnormal(step)) {
        for (size_t d = 0; d < dim; d++)
            out[d] = (uint8_t)(levels / 2 - offset);
        return 0;
    }
    const float per_step = 1 / step;
    float product = 0;
#pragma omp simd reduction(+ : product)
    for (size_t d = 0; d < dim; d++) {
        int level = (int)(values[d] * per_step + half);
        level = level < 0 ? 0 : level;
        level = level < levels - 1 ? level : levels - 1;
        out[d] = (uint8_t)(level - offset);
        product += ((float)level + (0.5F - half)) * values[d];
    }
    return squares / product;
}
