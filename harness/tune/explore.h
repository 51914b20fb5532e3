// Where a search looks next, among builds and along a ladder. Nothing here measures.
#pragma once

#include "harness/tune/field.h"
#include "harness/tune/goal.h"

// A setting whose queries alone cost this many times the leader's cost is not worth refining.
#define HOPELESS_RATIO 2.0

// First the middle build of each family; then, in each family that is not hopeless, the neighbours
// of its best build, until none is left. NULL at the end.
Build *explore_next_build(const Field *field, const Goal *goal, double leading_cost_ms);

typedef enum { RUNG_SHORT, RUNG_ENOUGH, RUNG_GIVE_UP } RungVerdict;
typedef RungVerdict JudgeRung(void *context, size_t rung);

// Finds the lowest of `count` rungs that is enough, or `count` if none is. It gallops from `*rung`,
// since a high rung is slow to judge, and then bisects. False if the judge gave up.
bool explore_ladder(size_t count, JudgeRung *judge, void *context, size_t *rung);
