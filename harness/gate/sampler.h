// Takes one sample from any build of the program: it runs `PROGRAM run CONFIG --out DIR --quiet`,
// and reads the rows that this saves.
#pragma once

#include "base/files.h"
#include "harness/model/row.h"

typedef struct {
    Path scratch;       // a folder of its own
    double deadline_ms; // on clock_ms()
} Sampler;

// From here on, a signal that would end this process only spends the budget. sampler_close()
// removes the scratch files, and then lets it take effect.
MUST_CHECK Status sampler_open(double budget_s, Sampler *sampler, Error *error);
void sampler_close(Sampler *sampler);

double sampler_left_s(const Sampler *sampler);

typedef struct {
    Results results;
    bool cut_short; // the budget ran out, and there are no results
    bool refused;   // the program exited with the status of bad input
    Error ending;   // how it ended and what it last said, for the rows that it lacks
} SampleRun;

// Fails only if the program cannot be run at all. The results are the caller's either way.
MUST_CHECK Status sampler_take(const Sampler *sampler, const char *program, const cJSON *config,
                               SampleRun *sample, Error *error);
