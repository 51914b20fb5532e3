// The graph of each point's nearest neighbours.
#pragma once

#include "base/csr.h"
#include "base/neighbours.h"

// Weights are distances. Undirected, it has an edge where either point lists the other.
MUST_CHECK Status nearest_graph(const Neighbours *neighbours, bool directed, Csr *csr,
                                Error *error);
