// The search of a graph whose nodes have scalar codes.
#pragma once

#include "indices/proximity/graph.h"

static inline bool graph_has_codes(const Graph *graph) {
    return graph->nodes->coded.bytes || graph->nodes->source.device_codes;
}

// As graph_search(), for float32 queries. Without queries it reads out the stored neighbours, and
// leaves their distances to the caller.
MUST_CHECK GraphSearch graph_search_codes;
