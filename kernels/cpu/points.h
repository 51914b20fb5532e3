// A store's points in host memory, and exact search among them on the CPU: see vectors/store.h.
#pragma once

#include "base/memory.h"
#include "base/neighbours.h"
#include "kernels/cpu/kernels.h"
#include "kernels/cpu/top_k.h"
#include "kernels/duplicates.h"
#include "kernels/probes.h"
#include "kernels/ties.h"

// Points stay as plain rows of their own type, the only copy. A scan packs them into panels a block
// at a time, which costs about as much as five more queries.
typedef struct {
    const CpuKernels *kernels;
    const Space *space;
    Vectors rows;
    size_t count;
    const int32_t *ids; // of the places, or NULL if a place is its own id
    double *scales;     // for cosine
    bool scattered;     // a point lies among the rows at its id, and not at its place

    // Optional, and each spares a scan some ties. With duplicates, the points are the distinct
    // ones.
    Granularity granularity;
    const Duplicates *duplicates;
} CpuPoints;

MUST_CHECK Status cpu_points_find_scales(CpuPoints *points, Error *error);
void cpu_points_destroy(CpuPoints *points);
Footprint cpu_points_footprint(const CpuPoints *points);

static inline uint32_t cpu_points_id(const CpuPoints *points, size_t place) {
    return points->ids ? (uint32_t)points->ids[place] : (uint32_t)place;
}

static inline size_t cpu_points_row_number(const CpuPoints *points, size_t place) {
    return points->scattered ? (size_t)points->ids[place] : place;
}

static inline void cpu_points_prefetch(const CpuPoints *points, size_t place) {
    prefetch(vectors_address(&points->rows, cpu_points_row_number(points, place)),
             points->rows.dim * element_bytes(points->rows.element));
}

// A point as float32. Here and below, `buffer` has room for each point that is asked for, and may
// be NULL if the points are float32.
static inline const float *cpu_points_row(const CpuPoints *points, size_t place, float *buffer) {
    return cpu_widened_row(points->kernels, &points->rows, cpu_points_row_number(points, place),
                           buffer);
}

// Packs these points with CpuKernels.pack.
void cpu_points_pack(const CpuPoints *points, const size_t places[PANEL_WIDTH],
                     const float scales[PANEL_WIDTH], const float *centre, float *buffer,
                     float *panel, float squared_norms[PANEL_WIDTH]);

// The squared distance or -dot that ranks a point. `scale` is the query's space_query_scale().
double cpu_points_distance(const CpuPoints *points, size_t place, const float *query, double scale,
                           float *buffer);

// The same between any two vectors.
double cpu_distance(const CpuKernels *kernels, const Space *space, const float *a, const float *b);

// The same, where the space_scale() of each is known.
double cpu_scaled_distance(const CpuKernels *kernels, const Space *space, const float *a,
                           double a_scale, const float *b, double b_scale);

MUST_CHECK Status cpu_points_search(const CpuPoints *points, const Matrix *queries,
                                    const Probes *probes, Neighbours *found, Error *error);

// As a search of all points with k = 1, for points in their base's order. On entry `found` holds
// a guess for each query, and the better the guesses, the faster this is.
MUST_CHECK Status cpu_points_improve(const CpuPoints *points, const Matrix *queries,
                                     Neighbours *found, Error *error);
