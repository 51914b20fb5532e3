// Elkan's bounds in the GPU shape: kernels/opencl/bounds_gpu.cl and bounds_tiles.cl have the
// method.
#pragma once

#include "clustering/elkan_cl.h"

// The most rows that a batch should have, so that its scores fit. The CPU shape has no such limit.
size_t cl_tiles_batch_rows(const ClSpace *space, size_t clusters);

// Whether the batch can be labelled in this way: the metric is a distance, and the device has room
// for the work, and for the batch's scores if it has none yet.
bool cl_tiles_fit(const ClBatch *batch, size_t clusters);

// Labels a batch from its bounds or, if there are no moves, from the scores of a scan. It gives up
// if that would cost `most_work` multiply-adds of a scan for each row, and a scan has to follow.
MUST_CHECK Status cl_tiles_assign(ClElkan *elkan, size_t most_work, bool *assigned, Error *error);
