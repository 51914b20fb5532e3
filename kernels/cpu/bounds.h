// The assignment step of k-means by Elkan's method (2003). It follows each row's nearest centroid
// while the centroids move, and measures only the pairs that the triangle inequality does not rule
// out. The labels are those of an exact search.
//
// A row keeps an upper bound on the distance to its own centroid, and a lower bound for each of the
// others. A lower bound is a 16-bit multiple of a common unit, and where that still takes too much
// memory, a group of centroids shares one. A row with few candidate centroids is measured against
// just those (elkan_candidates.c). A row with many is cheaper to scan by tiles, which renews all of
// its bounds.
#pragma once

#include "kernels/cpu/scanner.h"

typedef struct {
    Matrix rows;
    size_t group_size, groups;
    int16_t *lowers; // rows x groups, in units
    float *uppers;
    float unit;
    int16_t *drifts; // of each group in this pass, in units
    float *factors;  // that scale the centroids
} CpuBounds;

// The least group size for which the bounds fit in `bytes`, or 0 if groups that large do not pay.
size_t cpu_bounds_group_size(size_t rows, size_t dim, size_t centroids, size_t bytes);

// Borrows the rows' values.
MUST_CHECK Status cpu_bounds_create(const Matrix *rows, size_t centroids, size_t group_size,
                                    CpuBounds *bounds, Error *error);
void cpu_bounds_destroy(CpuBounds *bounds);

// The centroids are float32. Brings `labels` up to date, and adds to `evaluations`. No centroid has
// gone farther than its entry in `moves` since the last call. In the first, that is NULL.
MUST_CHECK Status cpu_bounds_assign(CpuBounds *bounds, const CpuPoints *centroids,
                                    const float *moves, int32_t *labels, uint64_t *evaluations,
                                    Error *error);
