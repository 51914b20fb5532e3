#pragma once

#include "harness/gate/trials.h"

// Compares the sides' summed-up rows, with the times judged by their pairs and the candidate held
// to its floors. It fills in the sides of `request`. Fails if the baseline gave nothing to compare
// with. `diff` borrows the rows, and goes to diff_destroy() even on failure.
MUST_CHECK Status verdict_create(const Trials *trials, Results sides[SIDE_COUNT],
                                 DiffRequest request, Diff *diff, Error *error);
