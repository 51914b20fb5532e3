// The ground truth that answers are scored against.
#pragma once

#include "base/neighbours.h"
#include "harness/suites/ann/ann.h"

typedef struct {
    Metric metric;
    const Vectors *base;
    const Matrix *queries; // or NULL for the rows of the base
    size_t k;
    const Device *cpu;
} TruthRequest;

// Fills a new `truth` with ids, nearest first. It tries the dataset's own file of them in mode
// query, and then the run's cache. The dataset has its fingerprint by now.
MUST_CHECK Status truth_find(const TruthRequest *request, const Dataset *dataset, Mode mode,
                             const RunParams *run, Neighbours *truth, Error *error);

// Fills the ids and distances of a `truth` that is already made, with no file or cache.
MUST_CHECK Status truth_compute(const TruthRequest *request, Neighbours *truth, Error *error);
