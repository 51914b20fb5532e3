// Exact search on the CPU: see vectors/store.h.
#pragma once

#include "base/memory.h"
#include "base/neighbours.h"
#include "kernels/cpu/scanner.h"
#include "kernels/probes.h"

MUST_CHECK Status cpu_points_create(const CpuKernels *kernels, const Space *space,
                                    const Matrix *base, const int32_t *order, CpuPoints *points,
                                    Error *error);

// The same, but the rows of the order stay where they are in the base, which is borrowed.
MUST_CHECK Status cpu_points_select(const CpuKernels *kernels, const Space *space,
                                    const Matrix *base, const int32_t *order, CpuPoints *points,
                                    Error *error);
void cpu_points_destroy(CpuPoints *points);
Footprint cpu_points_footprint(const CpuPoints *points);

MUST_CHECK Status cpu_points_search(const CpuPoints *points, const Matrix *queries,
                                    const Probes *probes, Neighbours *found, Error *error);

// As a search of all points with k = 1, for points in their base's order. On entry `found` holds
// a guess for each query, and the better the guesses, the faster this is.
MUST_CHECK Status cpu_points_improve(const CpuPoints *points, const Matrix *queries,
                                     Neighbours *found, Error *error);
