// Puts a graph's rows in canonical form: sorted, and with no repeated targets.
#pragma once

#include "base/csr.h"

#include <float.h>

// How the weights of a repeated edge are merged: the least suits distances, and the sum suits
// strengths.
typedef enum { REPEATS_LEAST, REPEATS_ADDED } Repeats;

static inline double repeats_merge(Repeats repeats, double weight, double other) {
    if (repeats == REPEATS_LEAST)
        return other < weight ? other : weight;
    return weight + other < FLT_MAX ? weight + other : FLT_MAX;
}

// Sorts each row, merges the arcs that have the same target, and packs the rows together.
MUST_CHECK Status csr_canonicalise(Csr *csr, Repeats repeats, Error *error);
