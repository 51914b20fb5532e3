// The graph of each point's nearest neighbours, which NN-Descent (Dong, Charikar and Li, 2011)
// builds by comparing neighbours of neighbours. The graph is itself the answer to "the neighbours
// of every point", and can be read out with no search. For other queries, a beam search follows its
// edges in both directions. It keeps the edges that CAGRA prunes, so such a search is usually
// slower.
#include "indices/proximity/graph_index.h"

#include "indices/proximity/graph_cost.h"
#include "indices/proximity/reverse.h"

// For a larger k, a search from every point costs less than a graph that holds them all.
enum { LEAST_AUTO_DEGREE = 24, MOST_AUTO_DEGREE = 128 };

static double auto_degree(const void *params, const DataShape *shape) {
    (void)params;
    return graph_fitting_degree(clamp_size(shape->k, LEAST_AUTO_DEGREE, MOST_AUTO_DEGREE), shape);
}

static const Param entries[] = {
    GRAPH_PARAMS(auto_degree, "k, but at least 24 and at most 128",
                 "The number of neighbours that the graph stores for each point", NULL, NULL),
};

static Status connect(const VectorStore *nodes, const Edges *lists, size_t degree, Edges *edges,
                      Error *error) {
    Edges nearest;
    Status status = edges_first(lists, degree, &nearest, error);
    if (status == STATUS_OK)
        status = reverse_merge(nodes, &nearest, 2 * degree, edges, error);
    edges_destroy(&nearest);
    return status;
}

static IndexMemory memory(const void *params, const MemoryRequest *request) {
    return graph_memory(params, 2 * graph_degree(params), request);
}

static Status build(const void *params, const IndexInput *input, void **index, Error *error) {
    return graph_index_build(params, input, connect, index, error);
}

// A graph that is only read out needs just k neighbours, and each further nine of recall a few more
// during the build. The last rounds of the default would find only what the recall may leave out.
static void suit_one_search(void *params, StoreParams *store, const DataShape *shape, bool self,
                            double recall) {
    (void)store;
    enum { LEAST_DEGREE = 12, SPARE_PER_NINE = 4, TREES = 6 };
    DescentParams *descent = params;
    if (!self || shape->k > MOST_AUTO_DEGREE)
        return;
    const double nines = fmin(-log10(1 - recall), 4);
    descent->degree = (size_t)graph_fitting_degree(max_size(shape->k, LEAST_DEGREE), shape);
    descent->build_k = (size_t)graph_fitting_degree(
        round_up(descent->degree + (size_t)(SPARE_PER_NINE * nines), LINKS_PER_LINE), shape);
    descent->n_trees = TREES;
    descent->rho = 1;
    descent->delta = fmin(0.1, 5 * (1 - recall));
}

static TuningSpace space(const DataShape *shape, bool build_matters) {
    (void)build_matters;
    return (TuningSpace){{graph_degree_range(shape), graph_beam_range(shape)}};
}

const IndexType nndescent_index = {
    .name = "nndescent",
    .label = "NNDescent",
    .help = "Builds a kNN graph by NN-Descent. A query runs a beam search that follows the edges "
            "in both directions. The mode extract returns the graph itself.",
    .params = PARAM_TABLE(GraphParams, entries),
    GRAPH_DESCRIPTION,
    .tuning.priority = TUNE_LAST, // cagra usually searches faster
    .tuning.space = space,
    .prefers_extract = true,
    .suit_one_search = suit_one_search,
    .memory = memory,
    .build = build,
    GRAPH_INDEX_FUNCTIONS,
};
