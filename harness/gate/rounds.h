// Which rows are sampled next, and in what order.
#pragma once

#include "base/error.h"
#include "base/random.h"
#include "harness/gate/pairs.h"

// One row's times. Rows with one `build` are adjacent, and are sampled together.
typedef struct {
    size_t build;
    PairedTimes *times; // one for each metric; a metric that the row lacks stays empty
    bool sampled;
    bool closed; // there is nothing to time: a side failed, or skipped it
} RowTimes;

typedef struct {
    RowTimes *row_times;
    size_t count, metric_count;
    double threshold; // 0.1 is 10%
    Random random;

    // Runs both sides once, and adds a pair to each time of these rows, or closes them. Sets
    // `*spent` instead when the budget runs out.
    Status (*sample)(void *context, const size_t *rows, size_t count, bool candidate_first,
                     bool *spent, Error *error);
    void *context;

    // Counted on the way:
    size_t round, tests;
} Rounds;

// The caller then sets each row's build.
Rounds rounds_create(size_t count, size_t metric_count, double threshold, uint64_t seed);
void rounds_destroy(Rounds *rounds);

// Samples every row, and then those in doubt, until none is or the budget is spent.
MUST_CHECK Status rounds_run(Rounds *rounds, Error *error);

PairedTest rounds_judge(const Rounds *rounds, const PairedTimes *times);
size_t rounds_count_in_doubt(const Rounds *rounds);
