// Principal component analysis: rows in the coordinates of their leading principal axes.
#pragma once

#include "kernels/device.h"

typedef struct {
    Matrix axes; // orthonormal, but zero past the rows' rank
    // The rows on those axes, centred and divided by their largest centred value.
    Matrix projected;
} Principal;

// Finds `count` axes in `rounds` iterations. The result does not depend on the thread count.
MUST_CHECK Status principal_find(const CpuKernels *kernels, const Matrix *rows, Metric metric,
                                 size_t count, size_t rounds, Random *random, Principal *principal,
                                 Error *error);
void principal_destroy(Principal *principal);
