// Sums the clusters of labelled batches on OpenCL: kernels/opencl/means.cl has the method.
#pragma once

#include "clustering/lloyd.h"

typedef struct ClTotals ClTotals;

// Takes a share of the device memory that is left. At first every cluster counts as changed. On
// failure `*totals` may be half built, and still goes to cl_totals_destroy().
MUST_CHECK Status cl_totals_create(const ClSpace *space, size_t rows, size_t clusters,
                                   ClTotals **totals, Error *error);
void cl_totals_destroy(ClTotals *totals);

// Marks the clusters that the batch's rows have left or joined. `summed` has a label for each row,
// and is brought up to date.
MUST_CHECK Status cl_totals_note_changes(ClTotals *totals, const ClBatch *batch,
                                         const ClBuffer *summed, Error *error);

// Empties the changed clusters of `host`. With `tracked`, they then count as unchanged until
// marked.
MUST_CHECK Status cl_totals_begin(ClTotals *totals, bool tracked, ClusterTotals *host,
                                  Error *error);

// Adds the batch's rows to the clusters that were emptied. `members` has room for a number a row.
MUST_CHECK Status cl_totals_add(ClTotals *totals, const ClBatch *batch, const ClBuffer *members,
                                ClusterTotals *host, Error *error);
