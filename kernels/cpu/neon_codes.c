// The kernels for codes under NEON with the dot product of ARMv8.2. A tile is 6 queries x 1 panel.
#include <arm_neon.h>

typedef int32x4_t Words;
typedef int32x4_t FourWords;
typedef float32x4_t Floats;

enum { TILE_VECTORS = 4, SIGNED_LEVELS = 1 };

// In assembly, so that the rest of the file keeps to ARMv8.0.
static inline Words add_products(Words sum, Words levels, Words values) {
    __asm__(".arch armv8.2-a+dotprod\n\tsdot %0.4s, %1.16b, %2.16b"
            : "+w"(sum)
            : "w"(levels), "w"(values));
    return sum;
}

static inline Floats multiply_add(Floats a, Floats b, Floats sum) {
    return vfmaq_f32(sum, a, b);
}

static inline FourWords total_of_each(const Words sums[4]) {
    return vpaddq_s32(vpaddq_s32(sums[0], sums[1]), vpaddq_s32(sums[2], sums[3]));
}

static inline unsigned surviving_lanes(Floats scores, float limit) {
    return vaddvq_u32(vbicq_u32((uint32x4_t){1, 2, 4, 8}, vcgtq_f32(scores, vdupq_n_f32(limit))));
}

#include "kernels/cpu/code_loops.h"

void code_kernels_neon(CodeKernels *kernels) {
    *kernels = (CodeKernels){INT8_MAX, rotate, quantise, multiply, score, filter};
}
