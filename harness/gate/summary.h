// A side's samples, summed up as the rows of an ordinary run.
#pragma once

#include "harness/gate/trials.h"

// One row for each of the gate's, under the candidate's key. Its metrics are medians over the
// samples, and its samples are one for each process, in the same order on both sides.
Results summarise_side(const Trials *trials, SideName name);

// Refuses a folder that holds a gate's samples, unless `force`; or else creates it.
MUST_CHECK Status summary_prepare_folder(const char *folder, bool force, Error *error);

// Writes FOLDER/baseline/results.jsonl and FOLDER/candidate/results.jsonl.
MUST_CHECK Status summary_save(const char *folder, const Results sides[SIDE_COUNT], Error *error);
