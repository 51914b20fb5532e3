// Judging one pair of rows in all but its times.
#pragma once

#include "harness/compare/diff.h"

// Fills in the row's changes, or else its judgement, and remarks on how the environments differ.
void judge_row(Diff *diff, DiffRow *row);
