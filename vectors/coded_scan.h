#pragma once

#include "vectors/routing.h"

// vector_store_search() of a store that has codes on the CPU. If `nearest` is given, it chooses the
// lists in place of the request's probes, and counts the points that it scans.
MUST_CHECK Status coded_scan(const VectorStore *store, const ScanRequest *request,
                             const NearestLists *nearest, Neighbours *found, uint64_t *evaluations,
                             Error *error);
