// Which lists of a store each query visits.
#pragma once

#include "base/groups.h"

typedef struct {
    const Groups *lists;    // the points are stored in the order of these members
    const int32_t *visited; // `width` distinct lists per query, the most promising first;
                            // NULL only in cl_points_search_nearest_lists()
    size_t width;
} Probes;

// Those of the queries from `first` on. It is zeroed if `probes` is NULL.
static inline Probes probes_from(const Probes *probes, size_t first) {
    return probes ? (Probes){probes->lists, probes->visited + first * probes->width, probes->width}
                  : (Probes){0};
}

// A scan visits the lists in passes: each query's first list, then its next three, then the rest.
// The nearest lists thus tighten a query's limit before it meets the others. Returns the rank that
// ends the pass which starts at rank `first`.
static inline size_t probes_pass_end(const Probes *probes, size_t first) {
    enum { NEAR_LISTS = 4 };
    return min_size(probes->width, first == 0 ? 1 : first < NEAR_LISTS ? NEAR_LISTS : SIZE_MAX);
}

// Turns "the lists of each query" into "the queries of each list", for the pass that starts at
// `rank`. `visitors` gets positions among the listed queries. It and `wanted`, which is scratch,
// have room for all their visits.
void probes_invert(const Probes *probes, const int32_t *queries, size_t count, size_t rank,
                   int32_t *wanted, Groups *visitors);

// Queries that start in one list mostly visit the same others, so they belong in one batch.
MUST_CHECK Status probes_order_queries(const Probes *probes, size_t count, Groups *by_first_list,
                                       Error *error);
