// A graph's part of an index file: see docs/reference/stored-files.md.
#pragma once

#include "base/archive.h"
#include "indices/proximity/graph.h"

MUST_CHECK Status graph_save(const Graph *graph, ArchiveWriter *writer, Error *error);

// The layer's nodes are as nodes_create() made them, with ascending ids, and get the order that was
// saved. Nothing is uploaded.
MUST_CHECK Status graph_load(ArchiveReader *reader, Layer *layer, Error *error);
