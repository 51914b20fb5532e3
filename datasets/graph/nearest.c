#include "datasets/graph/nearest.h"

#include "base/csr_build.h"
#include "base/memory.h"

#include <float.h>
#include <math.h>

// A cosine distance may be rounded to just below 0, and a Euclidean one may be past float32.
static float weight_of(float distance) {
    return distance > 0 ? fminf(distance, FLT_MAX) : 0;
}

static Status emit(const void *context, ArcSink *sink, Error *error) {
    const Neighbours *neighbours = context;
    const size_t places = neighbours->rows * neighbours->k;
    Arc *batch = NULL;
    Status status = ALLOCATE(batch, ARC_BATCH, error);
    for (size_t first = 0; status == STATUS_OK && first < places; first += ARC_BATCH) {
        size_t count = 0;
        for (size_t i = first; i < min_size(first + ARC_BATCH, places); i++)
            if (neighbours->ids[i] >= 0)
                batch[count++] = (Arc){(uint32_t)(i / neighbours->k), (uint32_t)neighbours->ids[i],
                                       weight_of(neighbours->distances[i])};
        status = arcs_add(sink, batch, count, error);
    }
    free(batch);
    return status;
}

Status nearest_graph(const Neighbours *neighbours, bool directed, Csr *csr, Error *error) {
    return csr_build(&(ArcSource){neighbours->rows, directed, true, emit, neighbours}, csr, NULL,
                     error);
}
