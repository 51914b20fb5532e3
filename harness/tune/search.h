// The phases of a tuning. docs/internals/tuner.md has the method.
#pragma once

#include "harness/tune/evaluator.h"
#include "harness/tune/explore.h"

// ---- forecast.c

// Gives each family its likely cost, and each build its likely time.
void forecast_candidates(const Evaluator *eval);

// Scales the times of a build's family by how long that build took, or ran before it was stopped.
void forecast_correct(const Build *build);

// ---- sweep.c

// Chooses the lowest level that is expected to be confirmed, and gives the sweep its cost; or sets
// the sweep aside.
void sweep_search(const Evaluator *eval, Sweep *sweep);

// Goes on with a search that stopped short of SPLIT_SEARCH, if there is time for that.
void sweep_refine(const Evaluator *eval, Sweep *sweep);

// Sets the sweep aside if a `row` of it, or a measurement, breaks a limit of these kinds.
void sweep_check_limits(const Evaluator *eval, const cJSON *row, LimitKinds kinds, Sweep *sweep);

// Times the chosen level once more on sweep_timing_split(), and adds that time to its row. If that
// fails, it sets the sweep aside and returns false.
bool sweep_time(const Evaluator *eval, Sweep *sweep, Evaluation *result);
QuerySplit sweep_timing_split(const Evaluator *eval, const Sweep *sweep);

// Sets its time, and with that its cost.
static inline void sweep_set_time(const Goal *goal, double ms_per_query, Sweep *sweep) {
    sweep->ms_per_query = ms_per_query;
    sweep->cost_ms = goal_cost_ms(goal, sweep->build->build_ms, ms_per_query);
}

// Notes why it cannot win. Its cost becomes infinite, so it does not guide the search either.
void sweep_set_aside(Sweep *sweep, const char *reason);

// ---- search.c

// Tries builds until none is promising or the budget is spent, and leaves the best as the leader.
void search_candidates(Evaluator *eval);

// Its first part, which tries one build of each family that has no result yet.
void search_first_round(Evaluator *eval);

// Whether the two costs are closer than their timings can tell apart.
bool sweeps_tie(const Sweep *sweep, const Sweep *other);

// A new string, for a build that was left out.
char *why_unconfirmable(const Evaluator *eval, const Build *build);

// ---- confirm.c

// Returns the lower bound on the recall of the leader that is left, or NaN if none is.
double confirm_leader(Evaluator *eval);

// ---- full_base_check.c

// What one check keeps for the next. Starts as {.dataset = -1}.
typedef struct {
    int dataset;
    Worker worker;
    const Build *built; // what the worker holds
} FullBase;

// Lowers `*bound` to what the chosen level shows on the full base, if its build needs that check.
// Sets the sweep aside if the index of the full base breaks a limit.
MUST_CHECK Status full_base_check(const Evaluator *eval, Sweep *sweep, double risk, FullBase *full,
                                  double *bound, Error *error);
void full_base_close(FullBase *full);

// A new method object for a config. It builds the chosen level as it was checked on the full base.
cJSON *full_base_method(const Evaluator *eval, const Sweep *sweep);

// ---- verdict.c

// A new verdict. Notes in each row where it stands, and gives one of them a copy of the verdict.
cJSON *tune_verdict_create(const Evaluator *eval, double recall_bound, double seconds);

// Why none of the method's steps can run, or NULL if one can.
const char *method_refusal(const Plan *plan, const Entry *method);

// ---- chart.c

// At least one row is ok. `winner` is one of the rows, or NULL.
void chart_add(const Results *results, double target, const cJSON *winner, Text *out);
