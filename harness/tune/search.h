// The two phases of a tuning. docs/tuning.md has the method.
#pragma once

#include "harness/tune/bench.h"

// Tries builds until none is promising or the budget is spent, and leaves the best as the leader.
// It sees only the search's queries.
void search_field(Bench *bench, Field *field);

// Tests the leader on the other queries. While that fails, it climbs or gives way to the next
// ladder. Returns the lower bound on the recall of the leader that is left, if there is one.
double confirm_leader(Bench *bench, Field *field);
