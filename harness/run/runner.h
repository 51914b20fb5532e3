// Runs a config: from its file to a plan, and from the plan to saved rows.
#pragma once

#include "harness/run/run_folder.h"

// A config on its way to a folder. Its parts point to one another, so it must not move.
typedef struct {
    Config config;
    Grid grid;
    Plan plan;
    RunFolder folder;
} Run;

// Loads, expands and plans the config at `path`. The folder is left for the caller to open.
MUST_CHECK Status run_prepare(const char *path, const Overrides *overrides, Shard shard, Run *run,
                              Error *error);
void run_destroy(Run *run);

// Runs the plan's unfinished steps and saves a row for each. A step that fails is a row, and not a
// failure of this function.
MUST_CHECK Status runner_run(const Plan *plan, RunFolder *folder, Error *error);
