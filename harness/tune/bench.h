// The tuner's measurements: workers that keep their builds, parts of the queries, and the budget.
#pragma once

#include "harness/tune/field.h"
#include "harness/tune/goal.h"

typedef enum {
    LOOK_GLANCE, // a few of the search's queries: a rough recall, and a floor for the time
    LOOK_TRIAL,  // all the search's queries, repeated to the whole batch's size
    LOOK_CONFIRM // the other queries, likewise
} Look;

typedef struct {
    const Plan *plan;
    const Goal *goal;
    int dataset;
    size_t k;
    Part parts[LOOK_CONFIRM + 1];
    double share; // of the user's points that the indices hold; the rest are held out as queries
    double load_ms;
    double deadline_ms; // of the budget
    Ladder *leader;     // the cheapest that meets the goal so far, or NULL; its worker stays
} Bench;

// Loads the dataset. The budget counts from `start_ms`.
MUST_CHECK Status bench_open(const Plan *plan, const Goal *goal, double start_ms, Bench *bench,
                             Error *error);
void bench_close(Bench *bench);

// Has the suite write a dataset, and the truth for the question in `settings`, to `descriptor`.
MUST_CHECK Status bench_load(const Bench *bench, Dataset *dataset, const cJSON *settings,
                             const RunParams *run, int descriptor, Error *error);

// Whether this ladder's winner gets the test of whole.h.
bool bench_checks_whole(const Bench *bench, const Ladder *ladder);

// The lower bound on the recall that the ladder's index will have on all points, held-out rows too.
double bench_bound(const Bench *bench, const Ladder *ladder, const double *hits, double risk);

// How many confirming queries it takes for that bound to meet the goal, if none of them misses.
double bench_queries_needed(const Bench *bench, const Ladder *ladder);

// What is left of the budget, less the time to confirm the leader.
double bench_spare_ms(const Bench *bench);

// As worker_build(), in a hurry.
cJSON *bench_start_worker(const Bench *bench, const Build *build, int dataset, double most_ms,
                          Worker *worker);

// Has a worker hold the build, if none does. One that takes over `most_ms` may be stopped, and is
// then too costly. A build that fails gets a row.
MUST_CHECK Status bench_build(const Bench *bench, Build *build, double most_ms, Error *error);

typedef struct {
    double recall, ms_a_query;
    double whole_ms; // what the look's batch took
    double p99_ms;
    double build_ms, size_mb; // scaled to all points
    double hits[MAX_K + 1];   // as bench_bound() takes them, scaled to the confirming queries
} Reading;

// Measures a rung. All but a sound glance go into its row, whose times are the median so far.
MUST_CHECK Status bench_look(const Bench *bench, Ladder *ladder, size_t rung, Look look,
                             Reading *reading, Error *error);
