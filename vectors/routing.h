// A scan of each query's nearest lists, for which the store chooses the lists itself. On a GPU that
// spares a download, the host's grouping of the queries, and a second upload. With codes on the
// CPU, each query is encoded only once.
#pragma once

#include "vectors/store.h"

// Whether both stores have codes on the CPU; or have no scalar codes, are on one device in the GPU
// shape, and have left out no copies.
bool vector_store_can_route(const VectorStore *store, const VectorStore *centroids);

// Each query visits the `width` lists whose centroids are nearest to its row of `queries`, which is
// the query itself unless the centroids have another frame.
typedef struct {
    const VectorStore *centroids;
    const Matrix *queries;
    const Groups *lists;
    size_t width;
} NearestLists;

// As vector_store_search() with those probes. Adds the points that were scanned to `evaluations`.
MUST_CHECK Status vector_store_scan_routed(const VectorStore *store, const Matrix *queries,
                                           double rerank, const NearestLists *nearest,
                                           Neighbours *found, uint64_t *evaluations, Error *error);
