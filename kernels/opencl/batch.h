// A batch of queries on the device, with the heaps that top_k.cl describes.
#pragma once

#include "base/neighbours.h"
#include "kernels/opencl/space.h"

typedef struct {
    const ClSpace *space;
    size_t capacity, k, slots;
    ClRows queries;
    ClBuffer centred, best, found, found_counts;
    ClBuffer pairs; // the pairs of each list, in one pass
    ClBuffer gaps;  // optional: each query's, as kernels/ties.h has them

    // If its owner creates this, a scan of one piece of points keeps every score in it: see
    // scan.cl.
    ClBuffer scores;
} ClBatch;

// Takes up to half of the device memory that is left, so the capacity and the slots may be fewer
// than were asked for.
MUST_CHECK Status cl_batch_create(const ClSpace *space, size_t queries, size_t k, size_t slots,
                                  ClBatch *batch, Error *error);
void cl_batch_destroy(ClBatch *batch);

// Uploads as many queries from `first` on as fit, with no neighbours yet.
MUST_CHECK Status cl_batch_load(ClBatch *batch, const Matrix *queries, size_t first, Error *error);
MUST_CHECK Status cl_batch_clear(const ClBatch *batch, Error *error);

// Folds in what the last scan found in its first `slots` slots.
MUST_CHECK Status cl_batch_merge(const ClBatch *batch, size_t slots, Error *error);

// Turns each heap of `best` into a list, nearest first.
MUST_CHECK Status cl_batch_sort(const ClBatch *batch, Error *error);

// Sorts the batch's results into its rows of `found`.
MUST_CHECK Status cl_batch_read(const ClBatch *batch, const Matrix *queries, Neighbours *found,
                                Error *error);

// Fills `found`, a row for each of `queries`, from a buffer of the keys in top_k.cl, each row
// nearest first. Only ip reads the queries, to undo their scaling.
MUST_CHECK Status cl_read_neighbours(const Space *host, const ClBuffer *sorted, Vectors queries,
                                     Neighbours *found, Error *error);

// Mirrors SCAN_PARAMETERS in scan.cl.
#define CL_SCAN_ARGUMENTS(points, batch)                                                           \
    CL_ROWS_ARGUMENTS(points), CL_ROWS_ARGUMENTS(&(batch)->queries), cl_buffer(&(points)->ids),    \
        cl_number((points)->first), cl_buffer(&(batch)->best), cl_buffer(&(batch)->found),         \
        cl_buffer(&(batch)->found_counts), cl_buffer(&(batch)->scores), cl_buffer(&(batch)->gaps), \
        cl_number((batch)->queries.count), cl_number((batch)->k),                                  \
        cl_number((batch)->space->host->dim), cl_real((batch)->space->host->slack)
