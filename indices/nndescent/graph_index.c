#include "indices/nndescent/graph_index.h"

#include "indices/graph/duplicates.h"
#include "indices/graph/graph_file.h"
#include "indices/graph/winners.h"

typedef struct {
    Frame frame;
    Duplicates duplicates;
    Nodes nodes;
    Graph graph;
} GraphIndex;

// In a frame of another metric than the input's, the rows are inverted: see build_for_products().
static Status create_nodes(GraphIndex *index, const Frame *frame, const IndexInput *input,
                           Error *error) {
    const Matrix *base = &input->base;
    int32_t *distinct = NULL;
    size_t count = 0;
    TRY(ALLOCATE(distinct, base->rows, error));
    const Status status = duplicates_find(base, &index->duplicates, distinct, &count, error);
    if (status == STATUS_OK)
        return nodes_create(frame, base, distinct, count, frame->space.metric != input->metric,
                            &index->nodes, error);
    free(distinct);
    return status;
}

// The node `order[i]` becomes node i. `order` has room for as many again.
static Status reorder(GraphIndex *index, const Matrix *base, int32_t *order, Error *error) {
    Graph *graph = &index->graph;
    int32_t *new_numbers = order + index->nodes.count;
    for (size_t place = 0; place < index->nodes.count; place++)
        new_numbers[order[place]] = (int32_t)place;
    forest_renumber(&graph->forest, new_numbers);
    TRY(edges_renumber(&graph->edges, new_numbers, error));
    TRY(edges_renumber(&graph->nearest, new_numbers, error));
    return nodes_reorder(&index->nodes, base, order, error);
}

// Before there is a graph, a tree's order keeps most of a join within the cache.
static Status order_by_tree(GraphIndex *index, size_t seed, int32_t *order, Error *error) {
    Forest *forest = &index->graph.forest;
    TRY(forest_create(1, index->nodes.count, forest, error));
    TRY(forest_grow(forest, 0, &index->nodes, random_stream(seed, "layout", 0), error));
    memcpy(order, forest->orders, forest_order_bytes(forest));
    return STATUS_OK;
}

static Status connect_nodes(GraphIndex *index, const DescentParams *params, Connect *connect,
                            Error *error) {
    Graph *graph = &index->graph;
    Edges lists = {0};
    Status status;
    TRY_OR_DONE(nodes_upload(&index->nodes, error));
    TRY_OR_DONE(descent_run(&index->nodes, params, &lists, &graph->forest, error));
    const size_t degree = min_size(params->degree, lists.width);
    TRY_OR_DONE(connect(&index->nodes, &lists, degree, &graph->edges, error));
    TRY_OR_DONE(edges_first(&lists, degree, &graph->nearest, error));
done:
    edges_destroy(&lists);
    return status;
}

static Status build_in(const Frame *frame, GraphIndex *index, const DescentParams *params,
                       const IndexInput *input, Connect *connect, Error *error) {
    Graph *graph = &index->graph;
    int32_t *order = NULL;
    TRY(create_nodes(index, frame, input, error));
    TRY(ALLOCATE(order, 2 * index->nodes.count, error));
    Status status;
    TRY_OR_DONE(order_by_tree(index, params->seed, order, error));
    TRY_OR_DONE(reorder(index, &input->base, order, error));
    TRY_OR_DONE(connect_nodes(index, params, connect, error));
    TRY_OR_DONE(regions_order(&graph->nearest, order, error));
    TRY_OR_DONE(reorder(index, &input->base, order, error));
    TRY_OR_DONE(regions_find_landmarks(&graph->nearest, &graph->landmarks, error));
done:
    free(order);
    return status;
}

// Replaces each node's nearest by what a search finds. It gets one more, which may be itself.
static Status search_for_nearest(Graph *graph, const DescentParams *params, Error *error) {
    const size_t count = graph->nodes->count, k = min_size(params->degree + 1, count);
    const size_t beam = params->build_k + 1;
    const Walk walk = {.beam_width = beam,
                       .entry_points = k,
                       .max_steps = STEPS_A_PLACE * beam,
                       .node_numbers = true};
    Neighbours found;
    Status status;
    TRY_OR_DONE(neighbours_create(count, k, &found, error));
    TRY_OR_DONE(graph_search(graph, &walk, &found, &(uint64_t){0}, error));
    edges_destroy(&graph->nearest);
    graph->nearest = (Edges){found.ids, count, k};
    found.ids = NULL;
done:
    neighbours_destroy(&found);
    return status;
}

// By -dot a few long points would fill every list. So the edges are Euclidean, between the rows
// x / |x|²: that inversion turns a half-space x·q > t into a ball, whose points are neighbours. The
// trees are of no use to a query, which has no place among those rows.
static Status build_for_products(GraphIndex *index, const DescentParams *params,
                                 const IndexInput *input, Connect *connect, Error *error) {
    Frame euclidean;
    Status status;
    TRY_OR_DONE(frame_create(input->device, &input->base, METRIC_EUCLIDEAN, &euclidean, error));
    TRY_OR_DONE(build_in(&euclidean, index, params, input, connect, error));
    forest_destroy(&index->graph.forest);
    TRY_OR_DONE(nodes_restore(&index->nodes, &index->frame, &input->base, error));
    TRY_OR_DONE(winners_add(&index->nodes, params->seed, &index->graph.landmarks, error));
done:
    frame_destroy(&euclidean);
    return status;
}

Status graph_index_build(const GraphParams *params, const IndexInput *input, Connect *connect,
                         void **built, Error *error) {
    GraphIndex *index = NULL;
    TRY(ALLOCATE(index, 1, error));
    *built = index;
    Graph *graph = &index->graph;
    graph->nodes = &index->nodes;
    TRY(frame_create(input->device, &input->base, input->metric, &index->frame, error));
    if (input->metric == METRIC_IP)
        TRY(build_for_products(index, &params->descent, input, connect, error));
    else
        TRY(build_in(&index->frame, index, &params->descent, input, connect, error));
    TRY(nodes_upload(&index->nodes, error));
    TRY(graph_upload(graph, error));
    if (input->metric != METRIC_IP)
        return STATUS_OK;
    TRY(search_for_nearest(graph, &params->descent, error));
    return graph_upload(graph, error);
}

static Status answer(const GraphIndex *index, const Walk *walk, Neighbours *found,
                     uint64_t *evaluations, Error *error) {
    TRY(graph_search(&index->graph, walk, found, evaluations, error));
    if (!walk->queries)
        duplicates_share_answers(&index->duplicates, found);
    duplicates_expand(&index->duplicates, found);
    return STATUS_OK;
}

Status graph_index_search(const void *index, const void *params, const Matrix *queries,
                          Neighbours *found, uint64_t *evaluations, Error *error) {
    const GraphParams *search = params;
    const Walk walk = {.queries = queries,
                       .beam_width = search->beam_width,
                       .entry_points = search->n_entry_points,
                       .max_steps = search->max_beam_iters};
    return answer(index, &walk, found, evaluations, error);
}

Status graph_index_search_self(const void *index, const void *params, Neighbours *found,
                               uint64_t *evaluations, Error *error) {
    return graph_index_search(index, params, NULL, found, evaluations, error);
}

Status graph_index_extract(const void *index, Neighbours *found, uint64_t *evaluations,
                           Error *error) {
    const size_t stored = ((const GraphIndex *)index)->graph.nearest.width + 1;
    return answer(index, &(Walk){.beam_width = stored, .entry_points = stored}, found, evaluations,
                  error);
}

Status graph_index_save(const void *index, StoreWriter *writer, Error *error) {
    return graph_save(&((const GraphIndex *)index)->graph, writer, error);
}

Status graph_index_load(const void *params, const IndexInput *input, StoreReader *reader,
                        void **loaded, Error *error) {
    (void)params;
    GraphIndex *index = NULL;
    TRY(ALLOCATE(index, 1, error));
    *loaded = index;
    TRY(frame_create(input->device, &input->base, input->metric, &index->frame, error));
    TRY(create_nodes(index, &index->frame, input, error));
    TRY(graph_load(reader, &input->base, &index->nodes, &index->graph, error));
    TRY(nodes_upload(&index->nodes, error));
    return graph_upload(&index->graph, error);
}

Footprint graph_index_footprint(const void *built) {
    const GraphIndex *index = built;
    Footprint footprint = graph_footprint(&index->graph);
    footprint.host += index->duplicates.rows * sizeof *index->duplicates.next;
    return footprint;
}

void graph_index_destroy(void *built) {
    GraphIndex *index = built;
    if (!index)
        return;
    graph_destroy(&index->graph);
    nodes_destroy(&index->nodes);
    duplicates_destroy(&index->duplicates);
    frame_destroy(&index->frame);
    free(index);
}
