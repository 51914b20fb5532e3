// What the files of `anngrid graph` share.
#pragma once

#include "harness/suites/graph/graph.h"

typedef struct {
    const Algorithm *algorithm;
    const char *out, *levels; // or NULL
    const size_t *target;     // or NULL
    const void *params;
    const FileGraph *graph;
    VertexPairs query_pairs;
    const GraphAnswer *answer;
} GraphOutput;

// Needs only the first three fields.
MUST_CHECK Status graph_output_check(const GraphOutput *output, Error *error);

// Writes the files, or else prints.
MUST_CHECK Status graph_output_write(const GraphOutput *output, Error *error);
