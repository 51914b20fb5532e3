// The edge weights by which communities are found and scored: all equal, the graph's own, or the
// Jaccard similarities of the edges' ends.
#pragma once

#include "analytics/algorithm.h"

typedef enum { AFFINITY_EQUAL, AFFINITY_WEIGHTS, AFFINITY_JACCARD } Affinity;

// clang-format off
#define AFFINITY_PARAM(Struct)                                                                     \
    PARAM(Struct, weights, PARAM_CHOICE, STAGE_BUILD),                                             \
        .choices = (const char *const[]){"ignore", "use", "jaccard", NULL},                        \
        .help = "ignore counts every edge alike; use takes the graph's weights, adding up "        \
                "repeated edges; jaccard weights each edge by the Jaccard similarity of its "      \
                "ends' closed neighbourhoods"
// clang-format on

// Makes a view of the job's graph with the chosen weights, or with none if they are all equal.
// Weights are scaled to at most 1, so that their sums stay finite. Multiplying one by `*unit` gives
// its original value.
MUST_CHECK Status affinity_graph(const GraphJob *job, Affinity affinity, Csr *graph, double *unit,
                                 Error *error);

// Writes each vertex's strength: the sum of its weights, without its self-loop. Returns the total.
double affinity_strengths(const Csr *graph, double *strengths);
