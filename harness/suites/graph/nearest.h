// A dataset that is the kNN graph of vectors, as one of our indices finds it.
#pragma once

#include "harness/suites/graph/graph.h"

#define NEAREST_DEFAULT_HELP "exhaustive up to 100,000 vectors, and nndescent above"

// For an index's name and its parameters: "ivf nlist=1000 nprobe=4".
MUST_CHECK Status nearest_check_index(const char *text, Error *error);

MUST_CHECK Status nearest_inspect(Dataset *dataset, GraphShape *shape, Error *error);
void nearest_describe(Dataset *dataset);

// About the most memory that loading takes.
size_t nearest_memory(const Dataset *dataset);

// Adds the fingerprint, which is that of the vectors: every index's graph of them shares a table.
// Fills in the header's figures on the search.
MUST_CHECK Status nearest_load(Dataset *dataset, const Device *cpu, const int32_t *labels, Csr *csr,
                               GraphData *header, Error *error);
