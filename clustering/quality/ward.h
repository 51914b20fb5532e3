// Reduces the number of clusters by Ward's rule.
#pragma once

#include "clustering/fit.h"

// Merges the clusters of `rows` labelled rows until `target` centroids are left. The labels are not
// updated.
MUST_CHECK Status ward_merge(const CpuKernels *kernels, Clustering *clustering, size_t rows,
                             size_t target, Error *error);
