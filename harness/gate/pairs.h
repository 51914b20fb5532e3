// One time of one row, measured in pairs, and a test of it that may be repeated after every pair.
#pragma once

#include "harness/compare/diff.h"

// Starts as {0}.
typedef struct {
    double *baseline, *candidate;
    size_t count;
    double shortest; // times below this count as this
} PairedTimes;

void pairs_add(PairedTimes *pairs, double baseline, double candidate);
void pairs_destroy(PairedTimes *pairs);

typedef struct {
    Judgement judgement;
    bool settled;     // more pairs are not worth taking
    double ratio;     // the median of candidate / baseline
    double low, high; // bounds of it, each at 95% over all looks; NaN after too few pairs
} PairedTest;

// Needs at least one pair. `threshold` is 0.1 for 10%, and the table has `tests` times.
PairedTest pairs_judge(const PairedTimes *pairs, double threshold, size_t tests);
