// A reference PageRank for verification: the simplest power iteration, in which one thread pushes
// rank along each arc.
#pragma once

#include "analytics/algorithm.h"

typedef struct {
    size_t vertices, arcs;
    double damping;
    // Adds each vertex's rank to `next`, split among its arcs, and returns the sum of what it
    // added.
    long double (*push)(const void *graph, const double *ranks, double *next);
    const void *graph;
} ReferencePagerank;

// The job's answer is wrong if one more iteration changes it by more than `tolerance` in all.
MUST_CHECK Status pagerank_check_residual(const GraphJob *job, const ReferencePagerank *reference,
                                          double tolerance, Error *error);

// The job's answer is wrong unless that many iterations from equal ranks give the same ranks.
MUST_CHECK Status pagerank_check_iterations(const GraphJob *job, const ReferencePagerank *reference,
                                            size_t iterations, Error *error);
