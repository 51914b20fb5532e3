// A part of the queries, with their truth.
#pragma once

#include "harness/suites/ann/score.h"
#include "harness/suites/suite.h"

// Starts as {0}.
typedef struct {
    Matrix queries; // to search for: those that are scored, and then their repeats
    int32_t *truth;
} Portion;

// Replaces what `portion` held, and narrows `answer` to it.
MUST_CHECK Status portion_take(Part part, Answer *answer, Portion *portion, Error *error);
void portion_destroy(Portion *portion);
