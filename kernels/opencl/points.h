// Exact search on an OpenCL device: see vectors/store.h.
#pragma once

#include "base/memory.h"
#include "kernels/opencl/scan.h"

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

// The most points that would not have to stream.
size_t cl_points_most_resident(const ClSpace *space, ElementType element);

// Stores the `count` rows that `order` lists, or the first `count` if that is NULL, in the base's
// element type. A point's id is its row in the base. Borrows the order and the base's values.
MUST_CHECK Status cl_points_create(const ClSpace *space, const Vectors *base, const int32_t *order,
                                   size_t count, ClPoints *points, Error *error);
void cl_points_destroy(ClPoints *points);
Footprint cl_points_footprint(const ClPoints *points);

MUST_CHECK Status cl_points_search(const ClPoints *points, const Matrix *queries,
                                   const Probes *probes, Neighbours *found, Error *error);

// The same, but it gives each query's k keys, for a merge before cl_decode_neighbours().
MUST_CHECK Status cl_points_search_keys(const ClPoints *points, const Matrix *queries,
                                        const Probes *probes, size_t k, ClKey *keys, Error *error);

// How the device is to choose each query's lists: as those of its `width` nearest centroids.
typedef struct {
    const ClPoints *centroids;
    const Matrix *queries; // as the centroids take them, if those are in another space
    const Groups *lists;
    size_t width;
} ClRouter;

// A search of lists in the GPU shape, for which the chosen lists never leave the device. Adds the
// sizes of the visited lists to `visited_rows`.
MUST_CHECK Status cl_points_search_nearest_lists(const ClPoints *points, const Matrix *queries,
                                                 const ClRouter *router, Neighbours *found,
                                                 uint64_t *visited_rows, Error *error);

// One step of a search: adds these points to the best of a loaded batch.
MUST_CHECK Status cl_points_scan(const ClPoints *points, const ClBatch *batch, const Probes *probes,
                                 Error *error);

// The same with lists that were chosen on the device: see cl_scan_gpu_lists().
MUST_CHECK Status cl_points_scan_chosen(const ClPoints *points, const ClBatch *batch,
                                        const Probes *probes, const ClBuffer *chosen, Error *error);

// As a fresh scan of all points, for a batch with k = 1 that was scanned before the points moved.
// Its old answers serve as guesses.
MUST_CHECK Status cl_points_improve(const ClPoints *points, const ClBatch *batch, Error *error);
