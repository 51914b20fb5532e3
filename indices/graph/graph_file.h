// A graph's part of an index file: see docs/formats.md.
#pragma once

#include "base/store.h"
#include "indices/graph/graph.h"

MUST_CHECK Status graph_save(const Graph *graph, StoreWriter *writer, Error *error);

// The layer's nodes are as nodes_create() made them, with ascending ids, and get the order that was
// saved. Nothing is uploaded.
MUST_CHECK Status graph_load(StoreReader *reader, const Matrix *base, Layer *layer, Error *error);
