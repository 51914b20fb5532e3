// Jaccard similarity: the neighbours that two vertices share, over those that either has.
#pragma once

#include "analytics/algorithm.h"

// A closed neighbourhood has the vertex itself too.
typedef enum { NEIGHBOURHOOD_OPEN, NEIGHBOURHOOD_CLOSED } Neighbourhood;

// The common neighbours of each pair, or without a list, of the ends of each arc. It works where
// the job's workspace is, and the array is from there.
MUST_CHECK Status count_common(const Job *job, const Pairs *pairs, uint32_t **common, Error *error);

MUST_CHECK Status common_on_cpu(const Job *job, const Pairs *pairs, uint32_t *common, Error *error);
MUST_CHECK Status common_on_opencl(const Job *job, const Pairs *pairs, uint32_t *common,
                                   Error *error);

// Of two different vertices.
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

MUST_CHECK Status jaccard_verify(const Job *job, Error *error);
