// Floats as integers, to be packed into a word that sorts. kernels/opencl/space.cl has the same.
#pragma once

#include <stdint.h>
#include <string.h>

// In the order of the floats, if none is negative.
static inline uint32_t float_bits(float value) {
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

static inline float float_from_bits(uint32_t bits) {
    float value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

// In the order of the floats, whatever their signs; -0 comes just before 0.
static inline uint32_t float_ordered(float value) {
    const uint32_t bits = float_bits(value);
    return bits >> 31 ? ~bits : bits | 1U << 31;
}

static inline float float_from_ordered(uint32_t ordered) {
    return float_from_bits(ordered >> 31 ? ordered & INT32_MAX : ~ordered);
}

// A finite IEEE half. Its bits, moved into a float's places, lack only the difference of the
// biases.
static inline float float_from_half(uint16_t half) {
    return float_from_bits((uint32_t)(half & 0x8000) << 16 | (uint32_t)(half & 0x7fff) << 13) *
           0x1p112F;
}

#define LARGEST_HALF 65504.0F
#define LEAST_NORMAL_HALF 0x1p-14F

// The nearest half, for a value that is no larger than the largest. Adding a power of two that is
// 2¹³ times as large makes the processor do the rounding, and leaves the half's units in the low
// bits.
static inline uint16_t half_from_float(float value) {
    const uint32_t bits = float_bits(value), magnitude = bits & INT32_MAX;
    const uint32_t least = float_bits(LEAST_NORMAL_HALF);
    const uint32_t power = (magnitude > least ? magnitude : least) & 0x7f800000;
    const uint32_t large = power + (13U << 23);
    const uint32_t units = float_bits(float_from_bits(magnitude) + float_from_bits(large)) - large;
    return (uint16_t)((bits >> 16 & 0x8000) | (((power - least) >> 13) + units));
}
