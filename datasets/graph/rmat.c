#include "datasets/graph/generator.h"

static const Param entries[] = {
    {PARAM(RmatParams, scale, PARAM_INTEGER, STAGE_DATA), .least = 1, .most = RMAT_MOST_SCALE,
     .required = true, .help = "The base-2 logarithm of the number of vertices"},
    GRAPH_SEED_PARAM(RmatParams),
};

static Rmat rmat_from(const RmatParams *params) {
    return rmat_of(params->scale, params->seed);
}

static GraphShape shape(const void *params) {
    const Rmat rmat = rmat_from(params);
    return (GraphShape){rmat_vertices(&rmat), rmat_edges(&rmat), .weighted = true};
}

static Arc edge_at(const void *rmat, size_t edge) {
    return rmat_edge(rmat, edge);
}

static Status generate(const void *params, bool directed, Csr *csr, Error *error) {
    const Rmat rmat = rmat_from(params);
    return csr_from_function((ArcSource){rmat_vertices(&rmat), directed, true, .context = &rmat},
                             edge_at, rmat_edges(&rmat), csr, error);
}

const GraphGenerator rmat_generator = {
    "rmat",
    "A power-law graph. It draws 16 edges per vertex, which fall into the quadrants of the "
    "adjacency matrix with the probabilities 0.57, 0.19, 0.19 and 0.05. Weights are uniform from 0 "
    "to 1.",
    PARAM_TABLE(RmatParams, entries),
    .shape = shape,
    .generate = generate,
};
