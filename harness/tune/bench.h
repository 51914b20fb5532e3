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
    double deadline_ms; // of the budget
    Ladder *leader;     // the cheapest that meets the goal so far, or NULL; its worker stays
} Bench;

// Loads the dataset. The budget counts from `start_ms`.
MUST_CHECK Status bench_open(const Plan *plan, const Goal *goal, double start_ms, Bench *bench,
                             Error *error);
void bench_close(Bench *bench);

// What is left of the budget, less the time to confirm the leader.
double bench_spare_ms(const Bench *bench);

// Has a worker hold the build, if none does. One that takes over `most_ms` may be stopped, and is
// then too costly. A build that fails gets a row.
MUST_CHECK Status bench_build(const Bench *bench, Build *build, double most_ms, Error *error);

typedef struct {
    double recall, ms_a_query;
    double whole_ms; // what the look's batch took
    double build_ms, size_mb, p99_ms;
    double hits[MAX_K + 1]; // as recall_bound() takes them, scaled to the confirming queries
} Reading;

// Measures a rung. All but a sound glance go into its row, whose times are the median so far.
MUST_CHECK Status bench_look(const Bench *bench, Ladder *ladder, size_t rung, Look look,
                             Reading *reading, Error *error);
