// Rows in the coordinates of their leading principal axes.
#pragma once

#include "kernels/device.h"

typedef struct {
    Matrix axes;      // orthonormal, but zero past the rows' rank
    Matrix projected; // the scaled, centred rows, in units of the farthest value from its mean
} Principal;

// Turns `count` axes for so many rounds. The result is the same on any thread count.
MUST_CHECK Status principal_find(const CpuKernels *kernels, const Matrix *rows, Metric metric,
                                 size_t count, size_t rounds, Random *random, Principal *principal,
                                 Error *error);
void principal_destroy(Principal *principal);
