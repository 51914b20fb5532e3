// Single-source shortest paths: each vertex's distance, or infinity. sssp.c describes the variants.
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
    size_t work; // the arcs relaxed up to the last call of delta_adapt()
} Delta;

// Call this after each pass over the far pile. It doubles an automatic delta if a large pile had
// more vertices than there were relaxations since the last pass. That happens when the weights vary
// so much that no one width suits them all.
void delta_adapt(Delta *delta, size_t far_count, size_t work);

// The arcs that a round relaxes. A light one weighs no more than delta.
typedef enum { ARCS_ALL, ARCS_LIGHT, ARCS_HEAVY } ArcChoice;

MUST_CHECK Status sssp_dijkstra(const GraphJob *job, Error *error);
MUST_CHECK Status sssp_on_cpu(const GraphJob *job, Delta delta, Error *error);
MUST_CHECK Status sssp_on_opencl(const GraphJob *job, Delta delta, Error *error);
MUST_CHECK Status sssp_verify(const GraphJob *job, Error *error);

// Checks the distances, and gives each reached vertex the one before it on a shortest path. The
// source is its own parent; the unreached have NO_VERTEX.
MUST_CHECK Status sssp_parents(const Csr *graph, size_t source, const GraphAnswer *answer,
                               uint32_t *parents, Error *error);
