// The weights that communities are sought and scored by.
#pragma once

#include "analytics/algorithm.h"

typedef enum { AFFINITY_EQUAL, AFFINITY_WEIGHTS, AFFINITY_JACCARD } Affinity;

// clang-format off
#define AFFINITY_PARAM(Struct)                                                                     \
    PARAM(Struct, weights, PARAM_CHOICE, STAGE_BUILD),                                             \
        .choices = (const char *const[]){"ignore", "use", "jaccard", NULL},                        \
        .help = "Edges count alike; or by their weights, which add up over repeats; or "  \
                "by the Jaccard similarity of their ends' closed neighbourhoods"
// clang-format on

// The job's graph, with no weights or with new ones of at most 1, so that their sums stay finite.
// They count in `*unit`s.
MUST_CHECK Status affinity_graph(const Job *job, Affinity affinity, Csr *graph, double *unit,
                                 Error *error);

// Each vertex's sum of weights, without its self-loop. Returns their total.
double affinity_strengths(const Csr *graph, double *strengths);
