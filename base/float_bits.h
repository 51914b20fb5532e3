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
