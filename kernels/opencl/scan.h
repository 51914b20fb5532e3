// Scans of a batch of queries over rows on the device. Each adds to the batch's best.
#pragma once

#include "kernels/opencl/batch.h"
#include "kernels/probes.h"

// How many slots a batch of this many queries can use: one for each list of a pass, or with no
// probes enough slices of the rows to fill the device.
size_t cl_scan_slots(const ClSpace *space, size_t queries, const Probes *probes);

// The fused kernel, over every row or, with probes, over the rows of the visited lists.
MUST_CHECK Status cl_scan_fused(const ClRows *points, const ClBatch *batch, const Probes *probes,
                                Error *error);

// CLBlast's SGEMM and a selection kernel, over every row.
MUST_CHECK Status cl_scan_clblast(const ClRows *points, const ClBatch *batch, Error *error);
