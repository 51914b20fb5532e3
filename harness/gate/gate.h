// A gate measures a baseline and a candidate in turns, each in a fresh process, until every time is
// decided. This holds both sides, and every row that they have measured.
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
    const Suite *suite;
    Rounds rounds;
    Sampler sampler;
    size_t announced_round;
} Gate;

// The caller has set each side's name, program, grid and plan.
MUST_CHECK Status gate_run(Gate *gate, double threshold, double budget_s, Error *error);
void gate_destroy(Gate *gate);

// A new row without figures, which says why.
cJSON *side_unmeasured_row(const Side *side, size_t row, Status status, const Error *why);

// The row that holds this row's paired times in a column. Rows that share a build share its time.
size_t gate_timing_row(const Gate *gate, size_t row, size_t column);

// excerpt.c. A new config of just these cells, which share a dataset, that runs from any folder. It
// holds only what `config` gave, so that another build of the program applies its own defaults.
cJSON *config_excerpt(const Config *config, const Cell *const *cells, size_t count);

// match.c. Fills `partners` with the index of the baseline's cell for each of the candidate's. The
// grids come from one config, and what their overrides made different is left out of the match.
MUST_CHECK Status match_cells(const Grid *baseline, const Grid *candidate, size_t *partners,
                              Error *error);
