// The tuner finds the fastest setting that reaches a recall, and measures only a small part of the
// grid to do so. It widens the config into a grid (space.c), and groups the cells into families,
// builds and sweeps (candidates.h). It then searches those on one half of the queries (search.c),
// confirms the best on the other half (confirm.c), and reports (verdict.c).
#pragma once

#include "harness/run/runner.h"

// The recall to reach, the cost to minimise, and the limits to keep. A limit of 0 is none.
typedef struct {
    double recall;
    size_t total_queries; // the cost is a build and this many queries; or if 0, a query alone
    double max_size_mb, max_build_s, max_p99_ms;
    double budget_s;
} Goal;

static inline double goal_cost_ms(const Goal *goal, double build_ms, double ms_per_query) {
    return goal->total_queries ? build_ms + (double)goal->total_queries * ms_per_query
                               : ms_per_query;
}

// Adds the target recall and the other parts of the goal that were given, except for the budget.
void goal_add_to_json(const Goal *goal, cJSON *object);

// The flag in which the goal differs from one that goal_add_to_json() saved, or NULL.
const char *goal_differs_in(const Goal *goal, const cJSON *saved);

typedef struct {
    const char *config; // or NULL for our default indices, on the dataset that `overrides` name
    const char *type;   // the only type of index to try, or NULL
    const Overrides *overrides;
    Goal goal;
    FolderChoice folder;
    bool json;
} TuneRequest;

// Searches, saves the rows and the winner's config, and prints the verdict. STATUS_WRONG if no
// setting meets the goal.
MUST_CHECK Status tune(const TuneRequest *request, Error *error);

// As run_prepare(), for the grid to search. It has one dataset and one question, in the mode query.
MUST_CHECK Status space_prepare(const TuneRequest *request, Run *run, Error *error);
