#include "datasets/graph/nearest.h"

#include "base/csr_build.h"

#include <float.h>
#include <math.h>

// A cosine distance may be rounded to just below 0, and a Euclidean one may be past float32.
static float weight_of(float distance) {
    return distance > 0 ? fminf(distance, FLT_MAX) : 0;
}

// An empty place gives a self-loop, which the graph drops.
static Arc edge_at(const void *context, size_t place) {
    const Neighbours *neighbours = context;
    const uint32_t from = (uint32_t)(place / neighbours->k);
    const int32_t to = neighbours->ids[place];
    return (Arc){from, to < 0 ? from : (uint32_t)to, weight_of(neighbours->distances[place])};
}

Status nearest_graph(const Neighbours *neighbours, bool directed, Csr *csr, Error *error) {
    return csr_from_function((ArcSource){neighbours->rows, directed, true, .context = neighbours},
                             edge_at, neighbours->rows * neighbours->k, csr, error);
}
