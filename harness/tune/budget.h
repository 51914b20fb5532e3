// How --budget is shared out. Without one, every time here is infinite, and everything affordable.
#pragma once

#include "harness/tune/bench.h"

double budget_left_ms(const Bench *bench);

// What is left, less the time to confirm the leader and to try the families that wait.
double budget_spare_ms(const Bench *bench);

// How long it should take to confirm a ladder that has this speed, in so many `attempts`.
double budget_confirmation_ms(const Bench *bench, const Ladder *ladder, double ms_a_query,
                              double attempts);

// How long a look at the ladder's chosen rung should take, with its build if no worker holds that.
double budget_look_ms(const Bench *bench, const Ladder *ladder, Look look);

// Whether there is time for a measurement that only sharpens the ranking. There is little while a
// family waits for its first try.
bool budget_affords(const Bench *bench, double ms);
