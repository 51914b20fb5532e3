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

// The most memory that a fit takes.
size_t pca_memory(size_t rows, size_t dim, size_t count);

// A new matrix with the axes as its columns, as CodeKernels.multiply takes them.
MUST_CHECK Status pca_weights(const Matrix *axes, Matrix *weights, Error *error);
