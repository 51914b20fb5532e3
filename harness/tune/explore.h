// Which build, and which level of a sweep, the search measures next. Nothing here measures.
#pragma once

#include "harness/tune/candidates.h"
#include "harness/tune/tune.h"

// A setting whose queries alone cost this many times the leader's cost is not worth refining.
#define HOPELESS_RATIO 2.0

// The family's sweep of least cost, or NULL if none has a cost yet.
const Sweep *explore_best_sweep(const Family *family);

// The build at which the search of a family starts, unless that would take too long.
Build *explore_middle_build(const Family *family);

// The first round: a build of the likeliest family that has no result yet. It is the nearest to
// the middle of those that should finish in `spare_ms`. NULL at the end.
Build *explore_first_build(const Candidates *candidates, double spare_ms);

// How much of `spare_ms` to keep for the untried families that are quick to build, so that a slow
// one before them does not take their turn.
double explore_waiting_ms(const Candidates *candidates, double spare_ms);

// After that round, in each family that is not hopeless, the neighbours of its best build that
// should finish in `spare_ms`. NULL once none is left.
Build *explore_next_build(const Candidates *candidates, const Goal *goal, double leading_cost_ms,
                          double spare_ms);

typedef enum { LEVEL_SHORT, LEVEL_ENOUGH, LEVEL_GIVE_UP } LevelVerdict;
typedef LevelVerdict JudgeLevel(void *context, size_t level);

// Finds the lowest of `count` levels that is enough, or `count` if none is. It takes growing steps
// from `*level`, since a high level is slow to judge, and then bisects. False if the judge gave up.
bool explore_sweep(size_t count, JudgeLevel *judge, void *context, size_t *level);
