// The cells of a plan that can run, grouped for the search. A family holds builds, a build holds
// sweeps, and a sweep holds levels. For IVF, each nlist is a build and each nprobe a level.
#pragma once

#include "harness/model/row.h"
#include "harness/run/plan.h"
#include "harness/run/protocol.h"
#include "harness/tune/splits.h"
#include "indices/index.h"

typedef struct Sweep Sweep;
typedef struct Build Build;

typedef struct {
    const Step *step;
    Sweep *sweep;
    cJSON *row; // NULL until a measurement of it is kept for the results
} SweepLevel;

// Cells of one build that differ in one number, in the order in which recall and time rise.
struct Sweep {
    Build *build;
    SweepLevel *levels;
    size_t count;
    bool exact; // it is exact search, so its recall needs no confirmation

    // What sweep_search() found:
    size_t chosen;        // the lowest level that is expected to meet the goal
    QuerySplit split;     // the queries that it was chosen on
    double ms_per_query;  // of that level, at the machine's speed when the first leader was timed
    double cost_ms;       // what the goal minimises; infinite until a level is chosen
    size_t paired_rounds; // how often it was timed in turns with the leader
    char *set_aside;      // why it cannot win, or NULL
};

// Builds of one method that differ only in numbers. Each such number is an axis of a lattice.
typedef struct {
    Build **builds;
    size_t count;
    size_t dimensions;
    double likely_cost; // as forecast, in the units of indices/work.h
    bool external;      // another program's index, for which a larger number may cost less
    const IndexType *type;
} Family;

struct Build {
    Family *family;
    Sweep *sweeps;
    size_t count;
    int *place; // along each axis of the family's lattice, the steps from the middle value
    Worker worker;
    double likely_ms;        // as forecast
    double budget_share;     // the share of the spare time that making it may take
    double build_ms;         // scaled to all points, or 0 until it has been measured
    double stopped_after_ms; // or 0 if it was not stopped
    char *failure;           // why it could not be made, or NULL
    bool tried;
    bool measured_before; // it has rows from before an interruption
    bool left_out;        // the queries are too few to confirm it
    bool too_costly;      // too slow to make or too large, as one with larger numbers would be
    bool out_of_time;     // the budget ended its measurements
    bool no_time_to_confirm;
};

// A build's sweeps and a sweep's levels are slices of these arrays.
typedef struct {
    Family *families;
    Build *builds;
    Sweep *sweeps;
    SweepLevel *levels;
    size_t family_count, build_count, sweep_count, level_count;
    bool cut_short; // the budget ended the search while a build was still promising
} Candidates;

Candidates candidates_create(const Plan *plan);
void candidates_destroy(Candidates *candidates);

static inline const Step *build_step(const Build *build) {
    return build->sweeps->levels->step;
}

static inline SweepLevel *chosen_level(const Sweep *sweep) {
    return &sweep->levels[sweep->chosen];
}

// A new list of the levels' rows, which it only borrows.
Results candidates_rows(const Candidates *candidates);

// The sweep of least cost among those that can win, or NULL.
Sweep *candidates_cheapest(const Candidates *candidates);

// A new list of the sweeps that have been searched: those that can win first, by rising cost.
Sweep **candidates_ranking(const Candidates *candidates, size_t *count);
