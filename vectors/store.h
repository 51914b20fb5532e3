// Exact k-nearest search among stored points, on the CPU or on OpenCL. It is all of exhaustive
// search, k-means assignment, choosing lists, and scanning them.
#pragma once

#include "kernels/cpu/points.h"
#include "kernels/device.h"
#include "kernels/opencl/points.h"

// A Space on a device, shared by the point sets of one index. Must not move once created.
typedef struct {
    const Device *device;
    Space space;
    ClSpace opencl;
} Frame;

MUST_CHECK Status frame_create(const Device *device, const Matrix *base, Metric metric,
                               Frame *frame, Error *error);
void frame_destroy(Frame *frame);

typedef struct {
    const Frame *frame;
    CpuPoints cpu;
    ClPoints opencl;

    bool distinct; // it comes from vector_store_create_distinct()

    // These are empty unless copies were left out.
    Duplicates duplicates;
    int32_t *kept;         // the rows that are stored, in order
    uint32_t *kept_before; // how many of them come before each place of the order, and its end
} VectorStore;

// A point's id is its row in `base`. `order`, unless NULL, is a permutation of the rows to store
// them in, which makes lists contiguous. Borrows the frame, the base's values and the order.
MUST_CHECK Status vector_store_create(const Frame *frame, const Matrix *base, const int32_t *order,
                                      VectorStore *set, Error *error);

// The same where points or queries may have many copies, which are then measured once. Equal points
// have to share a list, and equal queries their probes. The set must not move, and is only for
// vector_store_search().
MUST_CHECK Status vector_store_create_distinct(const Frame *frame, const Matrix *base,
                                               const int32_t *order, VectorStore *set,
                                               Error *error);
void vector_store_destroy(VectorStore *set);

// What a search needs, the vectors included.
Footprint vector_store_footprint(const VectorStore *set);

// Finds each query's found->k nearest among all points, or among its `probes` unless that is NULL.
MUST_CHECK Status vector_store_search(const VectorStore *set, const Matrix *queries,
                                      const Probes *probes, Neighbours *found, Error *error);
