// The steps that judge a diff's rows, and their metrics.
#pragma once

#include "harness/compare/diff.h"

// A row of the gate lists here the value that each of its processes found for each steady metric.
#define STEADY_SAMPLES "steady_samples"

// judge.c. Judges all of a row but its times, and remarks on how the environments differ.
void judge_row(Diff *diff, DiffRow *row);

// steady.c. Judges a steady metric, which is any but a time: recall, size, inertia and the like.
// The change has both figures.
void judge_steady(Diff *diff, const DiffRow *row, bool other_arithmetic, MetricDiff *change);

// times.c. Judges every change that awaits a test, for two runs that were measured apart.
void times_judge(Diff *diff);
