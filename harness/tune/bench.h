// The tuner's measurements: workers that keep their builds, and the budget that they draw on.
#pragma once

#include "harness/tune/folder.h"

typedef struct {
    const Plan *plan;
    const Goal *goal;
    TuneFolder *folder;
    int dataset;
    size_t k;
    Looks looks;
    double share; // of the user's points that the indices hold; the rest are held out as queries
    double load_ms;
    double deadline_ms; // of the budget
    bool first_round;   // some family still waits for its first try
    double waiting_ms;  // kept for those of them that are quick to try
    Ladder *leader;     // the cheapest that meets the goal so far, or NULL; its worker stays
} Bench;

// Loads the dataset. The budget counts from `start_ms`.
MUST_CHECK Status bench_open(const Plan *plan, const Goal *goal, double start_ms,
                             TuneFolder *folder, Bench *bench, Error *error);
void bench_close(Bench *bench);

// Has the suite write a dataset, and the truth for the question in `settings`, to `descriptor`.
MUST_CHECK Status bench_load(const Bench *bench, Dataset *dataset, const cJSON *settings,
                             const RunParams *run, int descriptor, Error *error);

// Makes `ladder`, which may be NULL, the leader, and ends the last one's worker.
void bench_set_leader(Bench *bench, Ladder *ladder);

// ---- The promise

static inline size_t bench_confirming(const Bench *bench) {
    return bench->looks.parts[LOOK_CONFIRM].count;
}

// Whether this ladder's winner gets the test of whole.h.
bool bench_checks_whole(const Bench *bench, const Ladder *ladder);

// The lower bound on the recall that the ladder's index will have on all points, held-out rows too,
// if the confirming queries fare as those of this measurement did.
double bench_bound(const Bench *bench, const Ladder *ladder, const cJSON *measurement, double risk);

// How many confirming queries it takes for that bound to meet the goal, if none of them misses.
double bench_queries_needed(const Bench *bench, const Ladder *ladder);

// ---- Measuring

// Whether the memory holds this build beside the leader's.
bool bench_holds_beside_leader(const Bench *bench, const Build *build);

// As worker_build(), in a hurry.
cJSON *bench_start_worker(const Bench *bench, const Build *build, int dataset, double most_ms,
                          Worker *worker);

// Takes over a worker's message on a look, and gives the measurement, which the folder owns.
const cJSON *bench_record(const Bench *bench, const Step *step, Look look, cJSON *message);

typedef struct {
    const cJSON *measurement;
    Rung *rung;
    double recall, ms_a_query;
    double look_ms; // what the look's queries took
    bool reused;    // from before an interruption
} Reading;

// Measures a rung, and first makes its build if no worker holds that. A trial, a confirmation and a
// failure go into the rung's row. STATUS_UNSUPPORTED means that the index refuses this rung.
MUST_CHECK Status bench_look(const Bench *bench, Ladder *ladder, size_t rung, Look look,
                             Reading *reading, Error *error);

// Adds the reading of a lesser look to its rung's row.
void bench_keep(const Bench *bench, const Reading *reading);
