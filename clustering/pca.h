// Principal component analysis: rows in the coordinates of their leading principal axes.
#pragma once

#include "kernels/device.h"

typedef struct {
    Matrix axes; // orthonormal, but zero past the rows' rank
    // The rows on those axes, centred and divided by their largest centred value.
    Matrix projected;
} Pca;

// Finds `count` axes in `rounds` iterations. The result does not depend on the thread count.
MUST_CHECK Status pca_fit(const CpuKernels *kernels, const Matrix *rows, Metric metric,
                          size_t count, size_t rounds, Random *random, Pca *pca, Error *error);
void pca_destroy(Pca *pca);
