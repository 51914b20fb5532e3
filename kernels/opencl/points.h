// Exact search on an OpenCL device: see vectors/store.h.
#pragma once

#include "base/memory.h"
#include "kernels/opencl/scan.h"
#include "kernels/ties.h"

// Points lie in pieces that each fit one allocation. If together they would take more than half
// of the device's free memory, they stay on the host and stream through one piece.
typedef struct {
    const ClSpace *space;
    Vectors base;
    const int32_t *order;
    size_t count;
    ClRows *pieces;
    size_t piece_count, piece_rows;
    bool streamed;
    Granularity granularity; // optional
} ClPoints;

// Stores the `count` rows that `order` lists, or the first `count` if that is NULL, in the base's
// element type. A point's id is its row in the base. Borrows the order and the base's values.
MUST_CHECK Status cl_points_create(const ClSpace *space, const Vectors *base, const int32_t *order,
                                   size_t count, ClPoints *points, Error *error);
void cl_points_destroy(ClPoints *points);
Footprint cl_points_footprint(const ClPoints *points);

MUST_CHECK Status cl_points_search(const ClPoints *points, const Matrix *queries,
                                   const Probes *probes, Neighbours *found, Error *error);

// One step of a search: adds these points to the best of a loaded batch.
MUST_CHECK Status cl_points_scan(const ClPoints *points, const ClBatch *batch, const Probes *probes,
                                 Error *error);

// As a fresh scan of all points, for a batch with k = 1 that was scanned before the points moved.
// Its old answers serve as guesses.
MUST_CHECK Status cl_points_improve(const ClPoints *points, const ClBatch *batch, Error *error);
