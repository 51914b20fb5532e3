// What bounds.c and elkan_candidates.c share during one assignment.
#pragma once

#include "kernels/cpu/bounds.h"

// The largest bound, in units.
enum { FAR = INT16_MAX };

typedef struct {
    CpuBounds *bounds;
    const CpuPoints *centroids;
    const float *moves;
    int32_t *labels;
    float per_unit;
    float relative, absolute; // cover the rounding of a distance in float32
} BoundsPass;

// One thread's scratch.
typedef struct {
    Scanner scanner;
    const BoundsPass *pass;
    size_t *scanned; // the row in each slot
    float *scaled;   // a row, under cosine
    int32_t *candidates;
    float *distances; // squared, to the candidates
    uint64_t evaluations;
} BoundsThread;

// Labels a row whose bounds leave few candidate centroids. Returns false if it has many, and needs
// a scan.
bool elkan_label_row(BoundsThread *thread, size_t row);

// ---- From a squared distance to bounds on the distance. One that is not finite bounds nothing.

static inline float distance_below(const BoundsPass *pass, float squared) {
    const float root = sqrtf(squared > 0 && squared <= FLT_MAX ? squared : 0);
    return root * (1 - pass->relative) - pass->absolute;
}

static inline float distance_above(const BoundsPass *pass, float squared) {
    return squared <= FLT_MAX ? sqrtf(squared) * (1 + pass->relative) + pass->absolute : INFINITY;
}

static inline int16_t units_below(const BoundsPass *pass, float distance) {
    const float units = distance * pass->per_unit, positive = units > 0 ? units : 0;
    return (int16_t)(positive < FAR ? positive : FAR);
}

static inline int16_t units_above(const BoundsPass *pass, float distance) {
    const float units = distance * pass->per_unit * (1 + 2 * FLT_EPSILON);
    return (int16_t)(units < FAR - 1 ? units + 1 : FAR);
}

// A factor that float32 cannot hold, or a zero vector's, leaves every distance to float64.
static float factor_of(double scale) {
    return isnormal((float)scale) ? (float)scale : NAN;
}

static inline int16_t least_of(int16_t a, int16_t b) {
    return (int16_t)(a < b ? a : b);
}
