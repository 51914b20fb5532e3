// One ladder against the goal.
#pragma once

#include "harness/tune/limits.h"

// Chooses the lowest rung that promises to be confirmed, and gives the ladder its cost; or
// dismisses it. It takes more queries only while the ladder could win, and the budget allows.
void ladder_climb(const Bench *bench, Ladder *ladder);

// Goes on with a climb that stopped short of a trial, if there is time for that now.
void ladder_refine(const Bench *bench, Ladder *ladder);

// Dismisses the ladder if a `row` of it, or a measurement, breaks a limit of these kinds.
void ladder_check_limits(const Bench *bench, const cJSON *row, LimitKinds kinds, Ladder *ladder);

// Times the chosen rung once more, for its row too.
MUST_CHECK Status ladder_time(const Bench *bench, Ladder *ladder, Reading *reading, Error *error);

// The look that ladder_time() takes.
Look ladder_timing_look(const Bench *bench, const Ladder *ladder);

// Sets its time, and with that its cost.
void ladder_set_time(const Goal *goal, double ms_a_query, Ladder *ladder);

// It can no longer win, and says nothing of how fast its neighbours are.
PRINTF_LIKE(2) void ladder_dismiss(Ladder *ladder, const char *format, ...);
