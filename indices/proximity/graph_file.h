// A graph's part of an index file: see docs/reference/stored-files.md.
#pragma once

#include "base/archive.h"
#include "indices/proximity/graph.h"

MUST_CHECK Status graph_save(const Graph *graph, ArchiveWriter *writer, Error *error);

// The layer's store already holds the nodes, with ascending ids, and this gives them the order that
// was saved. Nothing is uploaded.
MUST_CHECK Status graph_load(ArchiveReader *reader, Layer *layer, Error *error);
