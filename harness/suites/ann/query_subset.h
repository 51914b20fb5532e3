// Some of the queries, with their truth.
#pragma once

#include "harness/model/suite.h"
#include "harness/suites/ann/score.h"

// Starts as {0}.
typedef struct {
    Matrix queries; // to search for: those that are scored, and then their repeats
    int32_t *truth;
} QuerySubset;

// Replaces what `subset` held, and narrows `answer` to it.
MUST_CHECK Status query_subset_take(QueryRange range, Answer *answer, QuerySubset *subset,
                                    Error *error);
void query_subset_destroy(QuerySubset *subset);
