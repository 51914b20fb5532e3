// The settings that a tuning chooses from are an ordinary grid, with fine ladders wherever the user
// left one of our indices' main parameters open.
#pragma once

#include "harness/run/runner.h"
#include "harness/tune/goal.h"

typedef struct {
    const char *config; // or NULL for our usual indices, on the dataset that `overrides` name
    const char *type;   // the only one to keep, or NULL
    const Overrides *overrides;
    const Goal *goal;
} SpaceRequest;

// As run_prepare(). The grid has one dataset and one question, in the mode query.
MUST_CHECK Status space_prepare(const SpaceRequest *request, Run *run, Error *error);
