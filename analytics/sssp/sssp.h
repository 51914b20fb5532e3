// Shortest paths from one source: each vertex's distance, or infinity.
#pragma once

#include "analytics/algorithm.h"

typedef enum { SSSP_NEAR_FAR, SSSP_DELTA_STEPPING, SSSP_BELLMAN_FORD, SSSP_DIJKSTRA } SsspVariant;

typedef struct {
    SsspVariant variant;
    double delta; // 0 for auto
    size_t source;
} SsspParams;

// The width of a bucket of distances. Bellman-Ford has one bucket, of infinite width.
typedef struct {
    double width;
    bool automatic;
    size_t work; // when it was last reviewed
} Delta;

// Call it when the far pile has been read. An automatic delta doubles while that costs more than
// the arcs that were relaxed in between, as it would where no one width suits all weights.
void delta_review(Delta *delta, size_t pile, size_t work);

// The arcs that a round relaxes. A light one weighs no more than delta.
typedef enum { ARCS_ALL, ARCS_LIGHT, ARCS_HEAVY } ArcChoice;

MUST_CHECK Status sssp_dijkstra(const Job *job, Error *error);
MUST_CHECK Status sssp_on_cpu(const Job *job, Delta delta, Error *error);
MUST_CHECK Status sssp_on_opencl(const Job *job, Delta delta, Error *error);
MUST_CHECK Status sssp_verify(const Job *job, Error *error);

// Checks the distances, and gives each reached vertex the one before it on a shortest path. The
// source is its own parent; the unreached have NO_VERTEX.
MUST_CHECK Status sssp_parents(const Csr *graph, size_t source, const GraphAnswer *answer,
                               uint32_t *parents, Error *error);
