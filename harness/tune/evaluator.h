// The evaluator measures settings for the search. It starts the workers that hold the builds,
// reuses the measurements of an interrupted tuning, and keeps to the budget and the limits. The
// leader is the cheapest sweep that meets the goal so far, and its worker stays alive while others
// are tried.
#pragma once

#include "harness/tune/folder.h"

typedef struct {
    const Plan *plan;
    const Goal *goal;
    Candidates *candidates;
    TuneFolder *folder;
    int dataset; // the file in memory that workers map
    size_t k;
    QuerySplits splits;
    double share; // of the user's points that the indices hold; the rest are held out as queries
    double load_ms;
    double deadline_ms; // of the budget
    bool first_round;   // some family has not been tried yet
    double waiting_ms;  // kept for those untried families that are quick to try
    Sweep *leader;      // or NULL
} Evaluator;

// Loads the dataset. The budget counts from `start_ms`.
MUST_CHECK Status evaluator_open(const Plan *plan, const Goal *goal, double start_ms,
                                 TuneFolder *folder, Evaluator *eval, Error *error);
void evaluator_close(Evaluator *eval);

// Writes a dataset, and the truth for the question in `settings`, to a new file in memory.
MUST_CHECK Status evaluator_load(const Evaluator *eval, Dataset *dataset, const cJSON *settings,
                                 const RunParams *run, int *descriptor, Error *error);

// Makes `sweep`, which may be NULL, the leader, and ends the last leader's worker.
void evaluator_set_leader(Evaluator *eval, Sweep *sweep);

static inline bool is_leading(const Evaluator *eval, const Build *build) {
    return eval->leader && eval->leader->build == build;
}

static inline double leading_cost_ms(const Evaluator *eval) {
    return eval->leader ? eval->leader->cost_ms : INFINITY;
}

bool fits_beside_leader(const Evaluator *eval, const Build *build);

// As worker_build(), for a worker that repeats its timings as little as it can.
cJSON *evaluator_start_worker(const Evaluator *eval, const Build *build, int dataset,
                              double most_ms, Worker *worker);

// Takes over a worker's message, and returns it as a measurement, which the folder owns.
const cJSON *evaluator_record(const Evaluator *eval, const Step *step, QuerySplit split,
                              cJSON *message);

typedef struct {
    const cJSON *measurement;
    SweepLevel *level;
    double recall, ms_per_query;
    double split_ms; // what all the split's queries took
    bool reused;     // it is from before an interruption
} Evaluation;

// Measures a level, and first makes its build if no worker holds that. Failures, and measurements
// from SPLIT_SEARCH on, go into the level's row. STATUS_UNSUPPORTED if the index refuses the level.
MUST_CHECK Status evaluate(const Evaluator *eval, SweepLevel *level, QuerySplit split,
                           Evaluation *result, Error *error);

// Puts a measurement on a smaller split into its level's row too.
void evaluator_keep(const Evaluator *eval, const Evaluation *result);

// ---- The recall that can be promised

static inline size_t confirming_queries(const Evaluator *eval) {
    return eval->splits.ranges[SPLIT_CONFIRM].count;
}

// Whether this build has to pass full_base_check() before it can win.
bool needs_full_base_check(const Evaluator *eval, const Build *build);

// The lower bound on the recall that the build will have on all points, held-out rows too, if the
// confirming queries fare as those of this measurement did.
double promised_recall(const Evaluator *eval, const Build *build, const cJSON *measurement,
                       double risk);

// How many confirming queries it takes for that bound to meet the goal, if none of them misses.
double queries_needed(const Evaluator *eval, const Build *build);

// ---- budget.c. Without --budget, the time left is infinite and everything is affordable.

double budget_left_ms(const Evaluator *eval);

// What is left, less the time to confirm the leader and to try the families that wait.
double budget_spare_ms(const Evaluator *eval);

// How long it should take to confirm a sweep that has this speed, in so many `attempts`.
double budget_confirmation_ms(const Evaluator *eval, const Sweep *sweep, double ms_per_query,
                              double attempts);

// How long it should take to measure the chosen level, with its build if no worker holds that.
double budget_evaluation_ms(const Evaluator *eval, const Sweep *sweep, QuerySplit split);

// Whether there is time for an optional measurement, which only sharpens the ranking.
bool budget_affords(const Evaluator *eval, double ms);

// ---- limits.c

typedef enum {
    LIMITS_BUILD = 1,   // a build that breaks one does so at every level
    LIMITS_QUALITY = 2, // a higher level may keep what this one breaks
    LIMITS_OTHER = 4,
    LIMITS_COST = LIMITS_BUILD | LIMITS_OTHER,
    LIMITS_ALL = LIMITS_COST | LIMITS_QUALITY
} LimitKinds;

// Whether the step's `row`, or measurement, keeps the limits of these kinds. If not, `why` names a
// limit that it breaks.
bool limits_kept(const Evaluator *eval, const Step *step, const cJSON *row, LimitKinds kinds,
                 Error *why);
