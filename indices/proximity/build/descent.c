// Finds each node's approximate nearest neighbours by NN-Descent (see descent.h). The lists start
// from the pairs within the leaves of random-projection trees, and are filled up with random pairs.
// Each round then compares the neighbours of every node with one another, until a round changes few
// lists. More trees and rounds give better lists and a slower build. The steps that measure
// distances are in descent_cpu.c and descent_cl.c.
#include "indices/proximity/build/descent.h"

#include "indices/proximity/build/kernels.h"
#include "indices/proximity/build/probed_lists.h"
#include "indices/proximity/build/reduced.h"
#include "indices/proximity/graph.h"

// With only one shuffle, no edge would ever connect two of its parts.
enum { SHUFFLES = 2 };

typedef struct {
    const VectorStore *nodes;
    const DescentParams *params;
    size_t width;
    const DescentSteps *steps;
    void *state;
} Descent;

size_t descent_pool_size(size_t build_k, double rho) {
    return clamp_size((size_t)ceil(2 * rho * (double)build_k), 2, MOST_POOL_SIZE);
}

// The first trees are kept as entry trees. The host grows each of the others in `spare`.
static Status join_tree(const Descent *descent, size_t tree, Forest *kept, Forest *spare,
                        Error *error) {
    const Random random = random_stream(descent->params->seed, "tree", tree);
    const bool keep = tree < kept->trees;
    if (builds_in_gpu_shape(descent->nodes))
        return descent_cl_join_tree(descent->state, random, keep ? kept : NULL, tree, error);
    Forest *forest = keep ? kept : spare;
    const size_t place = keep ? tree : 0;
    TRY(forest_grow(forest, place, descent->nodes, random, error));
    return descent->steps->join_parts(descent->state, forest_order(forest, place), forest->leaves,
                                      error);
}

// Every part has more nodes than a list has entries, so this fills every list.
static Status join_shuffles(const Descent *descent, int32_t *order, Error *error) {
    const size_t count = descent->nodes->count;
    Random random = random_stream(descent->params->seed, "shuffle", 0);
    for (size_t node = 0; node < count; node++)
        order[node] = (int32_t)node;
    for (size_t shuffle = 0; shuffle < SHUFFLES; shuffle++) {
        random_shuffle(&random, order, count);
        TRY(descent->steps->join_parts(descent->state, order, count / (descent->width + 1), error));
    }
    return STATUS_OK;
}

// The trees come first, so that the lists can reject most of the random pairs cheaply.
static Status start(const Descent *descent, Forest *kept, Error *error) {
    Forest spare;
    Status status;
    TRY_OR_DONE(forest_create(1, descent->nodes->count, &spare, error));
    for (size_t tree = 0; tree < descent->params->n_trees; tree++)
        TRY_OR_DONE(join_tree(descent, tree, kept, &spare, error));
    TRY_OR_DONE(join_shuffles(descent, spare.orders, error));
done:
    forest_destroy(&spare);
    return status;
}

static Status descend(Descent *descent, Edges *lists, Forest *forest, Error *error) {
    const DescentParams *params = descent->params;
    TRY(descent->steps->open(descent->nodes, descent->width,
                             descent_pool_size(descent->width, params->rho), &descent->state,
                             error));
    TRY(start(descent, forest, error));
    const double few = params->delta * (double)(descent->nodes->count * descent->width);
    Random random = random_stream(params->seed, "rounds", 0);
    for (size_t round = 0; round < params->max_iters; round++) {
        size_t changes = 0;
        TRY(descent->steps->round(descent->state, random_next(&random) & INT32_MAX, &changes,
                                  error));
        if ((double)changes < few)
            break;
    }
    return descent->steps->read(descent->state, lists, error);
}

static Status find_lists(const VectorStore *nodes, const DescentParams *params, Edges *lists,
                         Forest *forest, Error *error) {
    const size_t width = min_size(params->build_k, nodes->count - 1);
    if (params->build_nprobe)
        return probed_lists_find(nodes, params, width, lists, error);
    forest_destroy(forest);
    TRY(forest_create(min_size(params->n_trees, MOST_ENTRY_TREES), nodes->count, forest, error));
    Descent descent = {nodes, params, width,
                       nodes->frame->device->opencl ? &descent_cl_steps : &descent_cpu_steps, NULL};
    const Status status = descend(&descent, lists, forest, error);
    descent.steps->close(descent.state);
    return status;
}

// Replaces each list by the result of a beam search from its node. A search of one step only sorts
// the list. With one more step for each neighbour, it also scores the neighbours' neighbours.
static Status search_around(const VectorStore *nodes, size_t steps, Edges *lists, Error *error) {
    const size_t k = lists->width + 1;
    const BeamSearch search = {
        .beam_width = k, .entry_points = 1, .max_steps = steps, .node_numbers = true};
    Graph graph = {.nodes = nodes, .edges = *lists};
    *lists = (Edges){0};
    Neighbours found = {0};
    Status status;
    TRY_OR_DONE(edges_download(&graph.edges, error));
    TRY_OR_DONE(graph_upload(&graph, error));
    TRY_OR_DONE(neighbours_create(nodes->count, k, &found, error));
    TRY_OR_DONE(graph_search(&graph, &search, &found, &(uint64_t){0}, error));
    neighbours_drop_self(&found, NULL);
    *lists = (Edges){found.ids, .nodes = found.rows, .width = found.k};
    found.ids = NULL;
done:
    neighbours_destroy(&found);
    graph_destroy(&graph);
    return status;
}

static Status find_lists_reduced(const VectorStore *nodes, const DescentParams *params,
                                 Edges *lists, Error *error) {
    Reduced reduced;
    Forest unwanted = {0};
    Status status = reduced_create(nodes, params->build_dim, params->seed, &reduced, error);
    if (status == STATUS_OK)
        status = find_lists(&reduced.nodes, params, lists, &unwanted, error);
    forest_destroy(&unwanted);
    reduced_destroy(&reduced);
    return status == STATUS_OK ? search_around(nodes, 1, lists, error) : status;
}

Status descent_run(const VectorStore *nodes, const DescentParams *params, Edges *lists,
                   Forest *forest, Error *error) {
    ClDevice *device = nodes->frame->device->opencl;
    if (nodes->count == 1)
        return edges_create_on(device, 1, 0, lists, error);
    TRY(params->build_dim ? find_lists_reduced(nodes, params, lists, error)
                          : find_lists(nodes, params, lists, forest, error));
    for (size_t sweep = 0; sweep < params->refine_knn; sweep++)
        TRY(search_around(nodes, lists->width + 1, lists, error));
    return edges_move_to(device, lists, error);
}
