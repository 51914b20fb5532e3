// Where a search looks next, among builds and along a ladder. Nothing here measures.
#pragma once

#include "harness/tune/field.h"
#include "harness/tune/goal.h"

// A setting whose queries alone cost this many times the leader's cost is not worth refining.
#define HOPELESS_RATIO 2.0

// Where a family starts, unless that would take too long.
Build *explore_middle_build(const Family *family);

// The first round: a build of the likeliest family that is yet to be ranked. It is the nearest to
// the middle of those that should finish in `spare_ms`. NULL at the end.
Build *explore_first_build(const Field *field, double spare_ms);

// How much of `spare_ms` to keep for the untried families that are quick to build, so that a slow
// one before them does not take their turn.
double explore_waiting_ms(const Field *field, double spare_ms);

// After that, in each family that is not hopeless, the neighbours of its best build that should
// finish in `spare_ms`. NULL once none is left.
Build *explore_next_build(const Field *field, const Goal *goal, double leading_cost_ms,
                          double spare_ms);

typedef enum { RUNG_SHORT, RUNG_ENOUGH, RUNG_GIVE_UP } RungVerdict;
typedef RungVerdict JudgeRung(void *context, size_t rung);

// Finds the lowest of `count` rungs that is enough, or `count` if none is. It gallops from `*rung`,
// since a high rung is slow to judge, and then bisects. False if the judge gave up.
bool explore_ladder(size_t count, JudgeRung *judge, void *context, size_t *rung);
