// CAGRA (arXiv 2308.15136): the NN-Descent graph, rewired for searching. Its entry points come from
// trees and landmarks instead of at random, so it reaches clusters that no edge leads to.
#include "indices/cagra/prune.h"
#include "indices/proximity/graph_index.h"
#include "indices/proximity/reverse.h"

enum { AUTO_DEGREE = 32 };

static double auto_degree(const void *params, const DataShape *shape) {
    (void)params;
    return graph_fitting_degree(AUTO_DEGREE, shape);
}

static const Param entries[] = {
    GRAPH_PARAMS(auto_degree, "32", "Edges of a point, of which up to half are reverse edges"),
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

static Status build(const void *params, const IndexInput *input, void **index, Error *error) {
    return graph_index_build(params, input, connect, index, error);
}

const IndexType cagra_index = {
    .name = "cagra",
    .label = "CAGRA",
    .help = "Prunes the NN-Descent graph of the edges that have detours, adds reverse edges, and "
            "searches it with a beam. The mode extract reads out the graph before pruning.",
    .params = PARAM_TABLE(GraphParams, entries),
    .effort = "beam_width",
    .work = work_of_graph,
    .memory = cagra_memory,
    .build = build,
    GRAPH_INDEX_FUNCTIONS,
};
