// Which lists of a store each query visits.
#pragma once

#include "base/groups.h"

typedef struct {
    const Groups *lists;    // the points are stored in the order of these members
    const int32_t *visited; // `width` distinct lists per query, the most promising first;
                            // NULL only in cl_points_search_nearest_lists()
    size_t width;
} Probes;

// A scan visits the lists in passes: each query's first list, then its next three, then the rest.
// The nearest lists thus tighten a query's limit before it meets the others. Returns the rank that
// ends the pass which starts at rank `first`.
static inline size_t probes_pass_end(const Probes *probes, size_t first) {
    enum { NEAR_LISTS = 4 };
    return min_size(probes->width, first == 0 ? 1 : first < NEAR_LISTS ? NEAR_LISTS : SIZE_MAX);
}
