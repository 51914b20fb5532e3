// Judging a row that one side, or both, did not measure.
#pragma once

#include "harness/compare/diff.h"

// For a row whose current side exists, and which is not ok on one of the sides that it has.
void judge_unmeasured(Diff *diff, DiffRow *row);
