// Who answers a cell: one of our algorithms, or another program.
#pragma once

#include "harness/suites/graph/graph.h"

// It outlives the solver.
typedef struct {
    const Algorithm *algorithm;
    DeviceGraph device_graph; // not opened
    const void *params;       // the algorithm's, for the current cell
} Problem;

// Only `set_up` and `solve` are timed.
typedef struct {
    // `*state` goes to `close` even on failure.
    Status (*open)(const Task *build, const Problem *problem, void **state, Error *error);
    Status (*before_set_up)(void *state, Error *error);
    Status (*set_up)(void *state, Error *error);
    Status (*before_solve)(void *state, Error *error);
    Status (*solve)(void *state, Error *error);
    // Hands over the last answer. Its bytes count the graph too, and what is not known is 0.
    Status (*collect)(void *state, size_t samples, GraphAnswer *answer, Error *error);
    const cJSON *(*environment)(const void *state); // optional
    void (*close)(void *state);
} Solver;

extern const Solver native_solver, external_solver;
