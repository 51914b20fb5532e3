// Which lists of a point set each query visits.
#pragma once

#include "base/groups.h"

typedef struct {
    const Groups *lists;    // the set's points are stored in the order of these members
    const int32_t *visited; // `width` distinct lists a query, the most promising first
    size_t width;
} Probes;

// A scan goes in passes over ranks of the probes, so that a query's nearest lists have tightened
// its limit before it meets the others. Returns the rank after the pass that starts at `first`.
static inline size_t probes_pass_end(const Probes *probes, size_t first) {
    enum { NEAR_LISTS = 4 };
    return min_size(probes->width, first == 0 ? 1 : first < NEAR_LISTS ? NEAR_LISTS : SIZE_MAX);
}
