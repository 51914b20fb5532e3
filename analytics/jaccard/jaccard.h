// Jaccard similarity, and the counts of common neighbours behind it.
#pragma once

#include "analytics/algorithm.h"

// A closed neighbourhood has the vertex itself too.
typedef enum { NEIGHBOURHOOD_OPEN, NEIGHBOURHOOD_CLOSED } Neighbourhood;

// Counts the common neighbours of each pair or, if `pairs` has no list, of the ends of each arc. It
// runs on the device of the job's workspace, and allocates `*common` in that workspace.
MUST_CHECK Status count_common_neighbours(const GraphJob *job, const VertexPairs *pairs,
                                          uint32_t **common, Error *error);

MUST_CHECK Status common_neighbours_on_cpu(const GraphJob *job, const VertexPairs *pairs,
                                           uint32_t *common, Error *error);
MUST_CHECK Status common_neighbours_on_opencl(const GraphJob *job, const VertexPairs *pairs,
                                              uint32_t *common, Error *error);

// The similarity of two different vertices that have `common` neighbours in common.
static inline double jaccard_of(const Csr *graph, size_t a, size_t b, size_t common, bool adjacent,
                                Neighbourhood neighbourhood) {
    const size_t own = neighbourhood == NEIGHBOURHOOD_CLOSED ? 2 : 0;
    const size_t shared = common + (adjacent ? own : 0);
    const size_t either = csr_degree(graph, a) + csr_degree(graph, b) + own - shared;
    return (double)shared / (double)max_size(either, 1);
}

typedef struct {
    Neighbourhood neighbourhood;
} JaccardParams;

MUST_CHECK Status jaccard_verify(const GraphJob *job, Error *error);
