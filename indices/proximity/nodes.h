// The vectors of a graph, stored in the order of its nodes.
//
// A graph is built and walked by rough distances: squared, in float32, between rows multiplied by
// a factor. Only what a search returns is measured exactly. Under ip nodes are only walked, and a
// rough distance is the link_fold() of -dot with the scaled query.
#pragma once

#include "indices/proximity/link.h"
#include "vectors/store.h"

typedef struct {
    const Frame *frame;
    size_t count;
    int32_t *ids;       // each node's row in the base
    const double *pole; // unless NULL, the rows are inverted about it: see inversion.h
    CpuPoints points;
    float *factors; // for cosine one a node; else one for all, which keeps squares in range
    ScaledRows rough;
    float slack;   // that covers their rounding: relative, but under ip an amount
    ClRows opencl; // after nodes_upload()
} Nodes;

// Takes over `ids`. Borrows the frame and the pole.
MUST_CHECK Status nodes_create(const Frame *frame, const Matrix *base, int32_t *ids, size_t count,
                               const double *pole, Nodes *nodes, Error *error);
void nodes_destroy(Nodes *nodes);

// The node `order[i]` becomes node i, and has to be uploaded again.
MUST_CHECK Status nodes_reorder(Nodes *nodes, const Matrix *base, const int32_t *order,
                                Error *error);

// The same nodes in another frame, with their rows from the base, to be uploaded again.
MUST_CHECK Status nodes_reframe(Nodes *nodes, const Frame *frame, const Matrix *base,
                                const double *pole, Error *error);

// Does nothing on the CPU.
MUST_CHECK Status nodes_upload(Nodes *nodes, Error *error);

// Writes the vector times its factor, and returns its space_query_scale().
double nodes_scale_query(const Nodes *nodes, const float *vector, float *scaled);

// The farthest rough distance that only rounding may have put after this one.
float nodes_reach(const Nodes *nodes, float distance);

static inline const float *nodes_vector(const Nodes *nodes, size_t node) {
    return matrix_row(&nodes->points.rows, node);
}

// A rough distance is NaN for a zero vector under cosine, which is at a right angle to everything.
static inline Link nodes_link(const Nodes *nodes, float distance, int32_t node) {
    const float unknown = nodes->points.scales ? 2 : INFINITY;
    return link_create(isnan(distance) ? unknown : distance, node);
}
