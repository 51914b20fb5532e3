// A scan of each query's nearest lists, for which a GPU chooses the lists itself. That spares a
// download, the host's grouping of the queries, and a second upload.
#pragma once

#include "vectors/store.h"

// Whether the stores are on one device, in the GPU shape, and neither has left out copies.
bool vector_store_can_route(const VectorStore *store, const VectorStore *centroids);

// Each query visits the `width` lists whose centroids are nearest to its row of `queries`, which is
// the query itself unless the centroids have another frame.
typedef struct {
    const VectorStore *centroids;
    const Matrix *queries;
    const Groups *lists;
    size_t width;
} NearestLists;

// As vector_store_scan() with those probes. Adds the points that were scanned to `evaluations`.
MUST_CHECK Status vector_store_scan_routed(const VectorStore *store, const Matrix *queries,
                                           const NearestLists *nearest, Neighbours *found,
                                           uint64_t *evaluations, Error *error);
