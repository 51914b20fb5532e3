// What a tuning found. It is one JSON object, which --json prints and a row keeps, and from which
// report/tuning.h words the verdict for the terminal and every saved format.
// docs/reference/tuning.md has its members.
#pragma once

#include "harness/tune/bench.h"

typedef struct {
    const Bench *bench; // its leader is the winner, or NULL if the goal was not met
    const Field *field;
    double recall_bound; // of the winner
    double seconds;
} Finding;

// A new verdict. Notes in each row where it stands, and gives one of them a copy of the verdict.
cJSON *tune_verdict_create(const Finding *finding);

// Why none of the method's steps can run, or NULL if one can.
const char *method_refusal(const Plan *plan, const Entry *method);
