// Scans of a batch of queries over rows on the device. Each adds to the batch's best.
#pragma once

#include "kernels/opencl/batch.h"

// How many slots a batch of this many queries can use. Only the fused kernel in the CPU shape has
// any: one for each list of a pass, or with no probes enough slices of the rows to fill the device.
size_t cl_scan_slots(const ClSpace *space, size_t queries, const Probes *probes);

// The fused kernel in the CPU shape, over every row or, with probes, over the visited lists.
MUST_CHECK Status cl_scan_cpu(const ClRows *points, const ClBatch *batch, const Probes *probes,
                              Error *error);

// The fused kernel in the GPU shape, over every row.
MUST_CHECK Status cl_scan_gpu(const ClRows *points, const ClBatch *batch, Error *error);

// The same, but it only writes the batch's `scores`, and leaves its best alone.
MUST_CHECK Status cl_scan_scores(const ClRows *points, const ClBatch *batch, Error *error);

// The same over the visited lists, for a batch that was loaded with these probes. If they do not
// name the lists, `chosen` has them, as the keys that a scan of the centroids has left.
MUST_CHECK Status cl_scan_gpu_lists(const ClRows *points, const ClBatch *batch,
                                    const Probes *probes, const ClBuffer *chosen, Error *error);

// CLBlast's SGEMM and a selection, over every row.
MUST_CHECK Status cl_scan_clblast(const ClRows *points, const ClBatch *batch, Error *error);
