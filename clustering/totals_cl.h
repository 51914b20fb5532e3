// Sums the clusters of labelled batches on OpenCL: kernels/opencl/means.cl has the method.
#pragma once

#include "clustering/lloyd.h"

typedef struct ClTotals ClTotals;

// Uses part of the device's free memory. At first every cluster counts as changed. Call
// cl_totals_destroy() even after a failure.
MUST_CHECK Status cl_totals_create(const ClSpace *space, size_t rows, size_t clusters,
                                   ClTotals **totals, Error *error);
void cl_totals_destroy(ClTotals *totals);

// Marks as changed the clusters that the batch's rows have left or joined. `summed` has each row's
// previous label, and is updated.
MUST_CHECK Status cl_totals_note_changes(ClTotals *totals, const ClBatch *batch,
                                         const ClBuffer *summed, Error *error);

// Zeroes the changed clusters' totals in `host`. With `tracked`, all clusters then count as
// unchanged until cl_totals_note_changes() marks them.
MUST_CHECK Status cl_totals_begin(ClTotals *totals, bool tracked, ClusterTotals *host,
                                  Error *error);

// Adds the batch's rows to the totals that were zeroed. `members` is scratch, with a word per row.
MUST_CHECK Status cl_totals_add(ClTotals *totals, const ClBatch *batch, const ClBuffer *members,
                                ClusterTotals *host, Error *error);
