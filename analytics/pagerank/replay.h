// Power iteration in the plainest way, to judge the others by: one thread pushes along each arc.
#pragma once

#include "analytics/algorithm.h"

typedef struct {
    size_t vertices, arcs;
    double damping;
    // Adds each vertex's rank to `next`, split among its arcs, and returns the sum of what it
    // added.
    long double (*push)(const void *graph, const double *ranks, double *next);
    const void *graph;
} Replay;

// The job's answer is wrong if one more iteration changes it by more than `tolerance` in all.
MUST_CHECK Status replay_last(const Job *job, const Replay *replay, double tolerance, Error *error);

// It is wrong unless that many iterations from even ranks give it.
MUST_CHECK Status replay_all(const Job *job, const Replay *replay, size_t iterations, Error *error);
