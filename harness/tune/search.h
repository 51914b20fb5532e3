// The two phases of a tuning. docs/reference/tuning.md has the method.
#pragma once

#include "harness/tune/bench.h"

// Tries builds until none is promising or the budget is spent, and leaves the best as the leader.
// It sees only the search's queries.
void search_field(Bench *bench, Field *field);

// Its first part, which tries each family that is yet to be ranked.
void search_first_round(Bench *bench, const Field *field);

// Whether the two costs are closer than their timings can tell apart.
bool ladders_tie(const Ladder *ladder, const Ladder *other);

// A new string, for a build that was left out.
char *why_unconfirmable(const Bench *bench, const Build *build);

// Tests the leader on the other queries. While that fails, it climbs or gives way to the next
// ladder. Returns the lower bound on the recall of the leader that is left, if there is one.
double confirm_leader(Bench *bench, Field *field);
