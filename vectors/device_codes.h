// Codes on OpenCL. The kernels there read rows of int8 as they read any vectors, so every code is
// written out as such a row, in one unit for all. An index stores those rows in place of the base,
// in a frame of their own. The device finds each query's pool, and the host reranks it.
#pragma once

#include "kernels/cpu/code_scanner.h"
#include "kernels/cpu/points.h"
#include "vectors/frame.h"
#include "vectors/quantiser.h"

// Must not move once created.
typedef struct {
    const Quantiser *quantiser;
    CpuCodes codes; // by id
    Vectors rows;   // by id
    float unit;     // of the rows
    Frame frame;    // of the rows
    Space space;    // of the originals
    CpuPoints originals;
} DeviceCodes;

// Takes over the codes. `base` has no values if the originals are not kept.
MUST_CHECK Status device_codes_create(const Device *device, const Quantiser *quantiser,
                                      CpuCodes *codes, const Vectors *base, DeviceCodes *made,
                                      Error *error);
void device_codes_destroy(DeviceCodes *codes);

// Finds the ids of the found->k nearest rows. `first` is the number of the first query in the call.
typedef struct {
    Status (*find)(const void *context, const Matrix *queries, size_t first, Neighbours *found,
                   Error *error);
    const void *context;
    size_t most_k;
} RowSearch;

MUST_CHECK Status device_codes_search(const DeviceCodes *codes, RowSearch search,
                                      const Matrix *queries, double rerank, Neighbours *found,
                                      Error *error);
