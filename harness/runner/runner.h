#pragma once

#include "harness/runner/run_folder.h"

// Runs the plan's unfinished steps and saves a row for each. A step that fails is a row, and not a
// failure of this function.
MUST_CHECK Status runner_run(const Plan *plan, RunFolder *folder, Error *error);
