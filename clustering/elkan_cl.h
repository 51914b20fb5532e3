// Assignment on OpenCL that skips what Elkan's bounds prove needless: see kernels/opencl/bounds.cl.
#pragma once

#include "clustering/lloyd.h"

// Rows that stay on the device.
typedef struct {
    ClBatch batch; // its `scores` hold the bounds, if there are any
    bool raw;      // they are still as a scan left them
} ClResident;

// The device memory of one row's bounds, or 0 if they would not pay in this space.
size_t cl_elkan_row_bytes(const Space *space, size_t clusters);

// Labels a loaded batch by its bounds, or by a scan if that is less work or it has none.
MUST_CHECK Status cl_elkan_assign(ClResident *rows, const LloydPass *pass, Error *error);
