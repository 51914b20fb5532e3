// The assignment step on OpenCL, skipping the distances that Elkan's bounds rule out. The kernels
// are in kernels/opencl/bounds.cl.
#pragma once

#include "clustering/lloyd.h"

// Rows that stay on the device.
typedef struct {
    ClBatch batch; // its `scores` hold the bounds, if there are any
    bool raw;      // `scores` still holds a scan's output, not yet turned into bounds
} ClResident;

// The device memory of one row's bounds, or 0 if they would not pay in this space.
size_t cl_elkan_row_bytes(const Space *space, size_t clusters);

// Labels a loaded batch. It uses the bounds, unless the batch has none or a scan is less work.
MUST_CHECK Status cl_elkan_assign(ClResident *rows, const LloydPass *pass, Error *error);
