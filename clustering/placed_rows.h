// The rows of a fit, placed where its device reads them, so that seeding, the iterations and the
// last labelling share one upload. Several OpenCL devices each get a share of the rows.
#pragma once

#include "vectors/store.h"

// One OpenCL device's rows. If they fit, they stay there, in as many batches as it takes. Otherwise
// every pass streams them through one batch.
typedef struct {
    ClSpace space;
    Matrix rows;
    size_t first;       // of all the rows
    size_t batch_count; // in a pass; 0 if there are no rows
    ClBatch *batches;
    bool streamed;
    size_t spare_bytes; // of device memory, that bounds may take
} RowShare;

// `shares` is NULL on the CPU. It may also be NULL on OpenCL, and each use then uploads the rows.
typedef struct {
    const Frame *frame;
    const Matrix *rows;
    RowShare *shares; // one for each member of the device
} PlacedRows;

// Batches are sized for up to `clusters` centroids. Unless `streamed_rows` is 0, the rows stream in
// batches of at most so many. Call placed_rows_destroy() even after a failure.
MUST_CHECK Status placed_rows_create(const Frame *frame, const Matrix *rows, size_t clusters,
                                     size_t streamed_rows, PlacedRows *placed, Error *error);
void placed_rows_destroy(PlacedRows *placed);

// Finds each row's nearest centroid. The rows must have shares.
MUST_CHECK Status placed_rows_nearest(const PlacedRows *placed, const Matrix *centroids,
                                      Neighbours *nearest, Error *error);

// The share's batch of this number, with its rows on the device.
MUST_CHECK Status row_share_load(const RowShare *share, size_t number, ClBatch **batch,
                                 Error *error);

// Call cl_points_destroy() even after a failure.
MUST_CHECK Status row_share_upload_centroids(const RowShare *share, const Matrix *centroids,
                                             ClPoints *points, Error *error);

// Reads a batch's keys into its places in `nearest`, which is for all the rows.
MUST_CHECK Status row_share_read(const RowShare *share, const ClBatch *batch, Neighbours *nearest,
                                 Error *error);
