// Judging a metric that is no time: recall, size, inertia, modularity and the like.
#pragma once

#include "harness/compare/diff.h"

// A row of the gate lists here the value that each of its processes found for each such metric.
#define STEADY_SAMPLES "steady_samples"

// Sets the judgement, and perhaps the note, of a change that has both figures.
void judge_steady(Diff *diff, const DiffRow *row, bool other_arithmetic, Change *change);
