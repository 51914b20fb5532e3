// The assignment step on OpenCL, skipping the distances that Elkan's bounds rule out. The kernels
// are in kernels/opencl/bounds*.cl.
#pragma once

#include "kernels/opencl/points.h"

// What the host and the kernels have to agree on: the centroids whose bounds are padded together,
// and the rows in a tile of bounds_tiles.cl.
enum { CL_BOUNDS_PANEL = CL_SCORE_PANEL, CL_ELKAN_TILE = 32 };

// How many eights of dimensions one work-item sums. A CPU reads a long stretch of a row fastest.
static inline size_t cl_summed_eights(const ClSpace *space) {
    return space->shape == SCAN_SHAPE_GPU ? 1 : 32;
}

// All kernels of Lloyd's algorithm.
ClProgram cl_lloyd_program(const ClSpace *space);

// One assignment of a loaded batch, whose `scores` hold its bounds if it has any.
typedef struct {
    const ClPoints *centroids;
    ClBatch *batch;
    const ClBuffer *moves; // of the centroids since the batch was labelled; NULL if it never was
    bool raw;              // `scores` holds a scan's output, not yet turned into bounds
    uint64_t evaluations;  // is added to
} ClElkan;

// Mirrors ELKAN_PARAMETERS in bounds.cl.
#define CL_ELKAN_ARGUMENTS(elkan)                                                                  \
    CL_ROWS_ARGUMENTS((elkan)->centroids->pieces), CL_ROWS_ARGUMENTS(&(elkan)->batch->queries),    \
        cl_buffer(&(elkan)->batch->best), cl_buffer(&(elkan)->batch->scores),                      \
        cl_buffer((elkan)->moves), cl_number((elkan)->raw), cl_number((elkan)->centroids->count),  \
        cl_number((elkan)->batch->queries.count), cl_number((elkan)->batch->space->host->dim),     \
        cl_real((elkan)->batch->space->host->slack)

static inline size_t cl_scores_row_bytes(size_t clusters) {
    return round_up(clusters, CL_BOUNDS_PANEL) * sizeof(float);
}

// The device memory of one row's bounds, or 0 if they would not pay in this space.
size_t cl_elkan_row_bytes(const Space *space, size_t clusters);

// Labels the batch, and updates `raw`. It uses the bounds, unless the batch has none or a scan is
// less work. The distances in the batch's keys may be upper bounds.
MUST_CHECK Status cl_elkan_assign(ClElkan *elkan, Error *error);

// Labels the batch by a scan, with exact distances.
MUST_CHECK Status cl_find_nearest(const ClPoints *centroids, ClBatch *batch, Error *error);
