// Sums the clusters of labelled batches on OpenCL, exactly: kernels/opencl/means.cl has the method.
#pragma once

#include "clustering/exact_sums.h"

typedef struct ClTotals ClTotals;

// The device memory that it takes for each row of a batch: a label, and two changes in an order.
enum { CL_CHANGES_ROW_BYTES = sizeof(uint32_t) + 2 * (sizeof(uint64_t) + sizeof(uint32_t)) };

// It will keep `sums` up to date. Uses part of the device's free memory. Call
// cl_totals_destroy() even after a failure.
MUST_CHECK Status cl_totals_create(const RowShare *share, ExactSums *sums, ClTotals **totals,
                                   Error *error);
void cl_totals_destroy(ClTotals *totals);

// Brings the sums up to date with the labels of the batches that are on the device. Their rows
// are `fresh` if the sums do not hold them yet.
MUST_CHECK Status cl_totals_update(ClTotals *totals, bool fresh, Error *error);

// The host memory of one device's totals, on usual data.
size_t cl_totals_memory(size_t clusters, size_t dim);
