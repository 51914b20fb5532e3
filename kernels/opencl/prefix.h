// Prefix sums of 64-bit counts, on the device.
#pragma once

#include "kernels/opencl/device.h"

// The size of the scratch buffer for up to `count` values.
size_t cl_prefix_scratch_bytes(size_t count);

// Replaces each of the first `count` values by the sum of those before it. One more value follows
// them, and becomes the total; so does the first value of `scratch`.
MUST_CHECK Status cl_prefix_sums(const ClBuffer *values, size_t count, const ClBuffer *scratch,
                                 Error *error);
