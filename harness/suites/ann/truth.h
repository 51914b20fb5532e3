// Ground truth: exact search, spot-checked by the float64 reference, and cached by content.
#pragma once

#include "base/neighbours.h"
#include "harness/suites/ann/ann.h"

typedef struct {
    Metric metric;
    const Matrix *base, *queries;
    size_t k;
    const char *supplied; // a file of ids to try first, or NULL
    const RunParams *run; // says where the cache is
    const Device *cpu;
} TruthRequest;

// Fills a new `truth` with ids, nearest first.
MUST_CHECK Status truth_find(const TruthRequest *request, Neighbours *truth, Error *error);

// Fills the ids and distances of a `truth` that is already made, with no file or cache.
MUST_CHECK Status truth_compute(const TruthRequest *request, Neighbours *truth, Error *error);
