// What the suite's model of work expects of families and builds before they are measured. It only
// orders the search, and keeps a budget from being spent on a build that cannot finish in it.
#pragma once

#include "harness/tune/bench.h"

// Gives each family its likely cost, and each build its likely time.
void forecast_field(const Bench *bench, Field *field);

// Scales the times of a build's family by how long that build took, or ran before it was stopped.
void forecast_correct(const Build *build);
