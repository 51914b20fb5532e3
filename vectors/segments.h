// A store for scans on OpenCL. Each of its devices holds a segment of the points, in proportion to
// its speed as far as its memory allows. All scan at once, and the host merges their answers.
//
// Points in the base's own order are cut into ranges. Points in any other order are dealt out in
// turn, so that every device has its share of every list, whichever lists the queries visit. Either
// way a segment keeps its points in the order of their places.
#pragma once

#include "vectors/store.h"

struct StoreSegment {
    size_t first, count; // `first` points are in the segments before it; `count` may be 0

    // The first segment has the frame's space and the store's `opencl` instead.
    ClSpace space;
    ClPoints points;
};

// Puts the store's points on the members of `device`, which start with the frame's first.
MUST_CHECK Status segments_create(VectorStore *store, const Device *device, Error *error);
void segments_destroy(VectorStore *store);
Footprint segments_footprint(const VectorStore *store);

// The host memory that the segments of so many rows will take.
size_t segments_memory(const ScanSetup *setup, size_t rows, ElementType element, bool has_lists);

static inline const ClPoints *segment_points(const VectorStore *store, size_t member) {
    return member == 0 ? &store->opencl : &store->segments[member].points;
}

// How many of a segment's points have places below `place`.
size_t segment_points_before(const VectorStore *store, size_t member, size_t place);

// As cl_points_search() over all the points.
MUST_CHECK Status segments_scan(const VectorStore *store, const Matrix *queries,
                                const Probes *probes, Neighbours *found, Error *error);
