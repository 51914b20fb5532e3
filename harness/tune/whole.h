// A second test for a winner that was built without the held-out rows.
//
// Users will build it on the whole base, and k-means may split that quite differently. So that very
// index is built, and asked for the neighbours of some of its own points, each not counting itself.
// This flatters an index, a graph above all, so it can only refute what unseen queries confirmed.
#pragma once

#include "harness/tune/bench.h"

// Starts as {0}.
typedef struct {
    int dataset;
    bool loaded;
    Worker worker;
    const Build *built; // what the worker holds
} Whole;

// Lowers `*bound` to what the chosen rung shows on the whole base, where that is worth a build.
// Dismisses the ladder if that build breaks a limit.
MUST_CHECK Status whole_check(const Bench *bench, Ladder *ladder, double risk, Whole *whole,
                              double *bound, Error *error);
void whole_close(Whole *whole);

// A new method object that builds the ladder's chosen rung, on the whole base as it was checked.
cJSON *whole_method(const Bench *bench, const Ladder *ladder);
