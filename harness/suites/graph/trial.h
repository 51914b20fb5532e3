// The suite's state in a worker, on which its native method works in place.
#pragma once

#include "harness/suites/graph/graph.h"

typedef struct {
    double values[MOST_STATS];
} RunStats;

typedef struct {
    const Algorithm *algorithm;
    DeviceGraph graph; // as it was loaded; it is never opened
    Csr with_loops;    // for a program that needs the self-loops among the arcs

    // Of the current cell:
    void *params;
    GraphAnswer answer; // its bytes count the graph too, and what is not known is 0

    // Of the native method:
    DeviceGraph opened;
    RunStats *history;
    size_t run_count;
} GraphTrial;
