// Lists of pairs of vertices.
#pragma once

#include "datasets/graph/file.h"

// Reads the edges of a file as they stand, in order, and with their repeats. Their ends are among
// `vertices`, which came from the file `graph`. `pairs->ends` is the caller's even on failure.
MUST_CHECK Status pairs_read(const char *path, const GraphFile *graph, const VertexNames *vertices,
                             VertexPairs *pairs, Error *error);

// A new list of the graph's edges in ascending order; an undirected one starts at its lower end.
MUST_CHECK Status pairs_of_edges(const Csr *graph, bool with_loops, VertexPairs *pairs,
                                 Error *error);
