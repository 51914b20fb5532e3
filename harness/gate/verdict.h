// Concludes a gate. summary.c sums up each side's samples as the rows of an ordinary run, and
// verdict.c compares those.
#pragma once

#include "harness/gate/gate.h"

// One row for each of the gate's, under the candidate's key. Its metrics are medians over the
// samples, and its samples are one for each process, in the same order on both sides.
Results summarise_side(const Gate *gate, SideName name);

// Refuses a folder that holds a gate's samples, unless `force`; or else creates it.
MUST_CHECK Status summary_prepare_folder(const char *folder, bool force, Error *error);

// Writes FOLDER/baseline/results.jsonl and FOLDER/candidate/results.jsonl.
MUST_CHECK Status summary_save(const char *folder, const Results sides[SIDE_COUNT], Error *error);

// Compares the sides' summed-up rows, with the times judged by their pairs and the candidate held
// to its floors. It fills in the sides of `request`. Fails if the baseline gave nothing to compare
// with. `diff` borrows the rows, and goes to diff_destroy() even on failure.
MUST_CHECK Status verdict_create(const Gate *gate, Results sides[SIDE_COUNT], DiffRequest request,
                                 Diff *diff, Error *error);
