// Fewer clusters from more, by Ward's rule: join the pair that adds least to the inertia.
#pragma once

#include "clustering/fit.h"

// Joins the clusters of `rows` labelled rows until `target` are left, and lowers the count of the
// centroids to that. The labels are left as they were.
MUST_CHECK Status ward_join(const CpuKernels *kernels, Clustering *clustering, size_t rows,
                            size_t target, Error *error);
