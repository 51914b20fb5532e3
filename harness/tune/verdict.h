// What a tuning found, for people and for programs.
#pragma once

#include "harness/report/results.h"
#include "harness/tune/bench.h"

typedef struct {
    const Bench *bench; // its leader is the winner, or NULL if the goal was not met
    const Field *field;
    const Results *results;
    double recall_bound; // of the winner
    const char *config;  // the file that reruns the winner
    double seconds;
} Verdict;

void verdict_print(const Verdict *verdict);
void verdict_print_json(const Verdict *verdict);
