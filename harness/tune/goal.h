// What a tuning is after.
#pragma once

#include "harness/support/json.h"

// A limit of 0 is none.
typedef struct {
    double recall;
    size_t total_queries; // the cost is a build and this many queries; or if 0, a query alone
    double max_size_mb, max_build_s, max_p99_ms;
    double budget_s;
} Goal;

static inline double goal_cost_ms(const Goal *goal, double build_ms, double ms_a_query) {
    return goal->total_queries ? build_ms + (double)goal->total_queries * ms_a_query : ms_a_query;
}

// Adds the target, and those other parts of the goal that were given. The budget is not one of
// them.
void goal_add_to_json(const Goal *goal, cJSON *object);

// The flag in which the goal differs from one that goal_add_to_json() saved, or NULL.
const char *goal_differs_in(const Goal *goal, const cJSON *saved);
