// CAGRA (arXiv 2308.15136), a graph that is built for searching. The build finds each point's
// nearest neighbours by NN-Descent, prunes the edges that a detour of two steps can replace, and
// adds reverse edges. A search explores the graph with a beam of candidates, and a wider beam buys
// recall with time. The build costs more than IVF's, and a query then needs far fewer distances.
//
// Unlike in the paper, a search takes its entry points from trees and landmarks instead of at
// random, so it reaches clusters that no edge leads to.
#include "indices/cagra/cagra.h"

#include "indices/cagra/prune.h"
#include "indices/proximity/graph_cost.h"
#include "indices/proximity/graph_index.h"
#include "indices/proximity/reverse.h"

enum { AUTO_DEGREE = 32, AUTO_BUILD_NPROBE = 16, LEAST_PROBED_POINTS = 10000 };

static double auto_degree(const void *params, const DataShape *shape) {
    (void)params;
    return graph_fitting_degree(AUTO_DEGREE, shape);
}

static double auto_nprobe(const void *params, const DataShape *shape) {
    const bool fits = ((const DescentParams *)params)->build_k < MAX_K;
    return fits && shape->n >= LEAST_PROBED_POINTS ? AUTO_BUILD_NPROBE : 0;
}

static const Param entries[] = {
    GRAPH_PARAMS(auto_degree, "32",
                 "The number of edges for each point, of which up to half are reverse edges",
                 auto_nprobe,
                 "16, but 0 below 10,000 points or if n_trees, max_iters, delta or rho is given"),
};

static Status connect(const VectorStore *nodes, const Edges *lists, size_t degree, Edges *edges,
                      Error *error) {
    Edges pruned;
    Status status = prune_detours(nodes, lists, degree, &pruned, error);
    if (status == STATUS_OK)
        status = reverse_merge(nodes, &pruned, degree, edges, error);
    edges_destroy(&pruned);
    return status;
}

static IndexMemory memory(const void *params, const MemoryRequest *request) {
    return graph_memory(params, graph_degree(params), request);
}

static Status build(const void *params, const IndexInput *input, void **index, Error *error) {
    return graph_index_build(params, input, connect, index, error);
}

static TuningSpace space(const DataShape *shape, bool build_matters) {
    (void)build_matters;
    return (TuningSpace){{graph_degree_range(shape), graph_beam_range(shape)}};
}

const IndexType cagra_index = {
    .name = "cagra",
    .label = "CAGRA",
    .help = "Builds a kNN graph by NN-Descent, prunes the edges that a two-edge detour can "
            "replace, and adds reverse edges. A query runs a beam search. The mode extract returns "
            "the graph before pruning.",
    .params = PARAM_TABLE(GraphParams, entries),
    GRAPH_DESCRIPTION,
    .tuning.space = space,
    .codes_by_default = true,
    .memory = memory,
    .build = build,
    GRAPH_INDEX_FUNCTIONS,
};
