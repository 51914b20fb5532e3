// The test of times between two runs that were measured one after the other.
#pragma once

#include "harness/compare/diff.h"

// Judges every change that awaits a test.
void times_judge(Diff *diff);
