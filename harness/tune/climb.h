// One ladder against the goal.
#pragma once

#include "harness/tune/bench.h"

// Chooses the lowest rung that promises to be confirmed, and gives the ladder its
// cost; or dismisses it. The build's worker is running.
void ladder_climb(const Bench *bench, Ladder *ladder);

// Dismisses the ladder if the reading breaks one of the goal's limits.
void ladder_check_limits(const Goal *goal, const Reading *reading, Ladder *ladder);

// Sets its time, and with that its cost.
void ladder_set_time(const Goal *goal, double ms_a_query, Ladder *ladder);

// It can no longer win, and says nothing of how fast its neighbours are.
PRINTF_LIKE(2) void ladder_dismiss(Ladder *ladder, const char *format, ...);
