#pragma once

#include "base/csr.h"

#include <float.h>

// What a repeated edge weighs: the least, as suits lengths, or the sum, as suits strengths.
typedef enum { REPEATS_LEAST, REPEATS_ADDED } Repeats;

static inline double repeats_merge(Repeats repeats, double weight, double other) {
    if (repeats == REPEATS_LEAST)
        return other < weight ? other : weight;
    return weight + other < FLT_MAX ? weight + other : FLT_MAX;
}

// Sorts each row, merges the arcs to one target, and closes the gaps.
MUST_CHECK Status csr_tidy(Csr *csr, Repeats repeats, Error *error);
