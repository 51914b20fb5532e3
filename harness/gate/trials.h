// Both sides of a gate, and every row that they have measured.
#pragma once

#include "harness/gate/rounds.h"
#include "harness/gate/sampler.h"
#include "harness/run/plan.h"

typedef enum { BASELINE, CANDIDATE, SIDE_COUNT } SideName;

typedef struct {
    const char *name; // for people
    const char *program;
    const Grid *grid;
    const Plan *plan;
    size_t *steps;    // the place in `plan` of each of the gate's rows
    Results *samples; // for each of the gate's rows; only the last of them may not be ok
} Side;

// The gate's rows are the candidate's cells, and its metrics the suite's columns. It must not move.
typedef struct {
    Side sides[SIDE_COUNT];
    Rounds rounds;
    Sampler sampler;
    size_t announced_round;
} Trials;

// The caller has set each side's name, program, grid and plan.
MUST_CHECK Status trials_run(Trials *trials, double threshold, double budget_s, Error *error);
void trials_destroy(Trials *trials);

// The row that holds this row's pairs of a column: for a build's time, that is one row a build.
size_t trials_holder(const Trials *trials, size_t row, size_t column);
