// Builds one layer of a graph. It orders the nodes by a tree, finds their nearest neighbours, lets
// the index turn those into edges, and renumbers the nodes so that neighbours lie close in memory.
// It then gives searches their ways in: a landmark for each component or, where near-copies are
// common, an upper layer that is built in the same way. Under ip the edges are found among inverted
// rows (see inversion.h).
//
// On OpenCL the edges are made and renumbered on the device, and stay there. The host downloads the
// few that the traversal follows, and at the end its own copy.
#include "indices/proximity/build/layer.h"

#include "indices/proximity/build/kernels.h"
#include "indices/proximity/build/opposite_edges.h"
#include "indices/proximity/build/tree_cl.h"
#include "indices/proximity/extreme_points.h"
#include "indices/proximity/inversion.h"
#include "indices/proximity/near_copies.h"

// The node `order[i]` becomes node i. `order` has room for twice the number of nodes.
static Status reorder(Layer *layer, int32_t *order, Error *error) {
    Graph *graph = &layer->graph;
    int32_t *new_numbers = order + layer->nodes.count;
    for (size_t place = 0; place < layer->nodes.count; place++)
        new_numbers[order[place]] = (int32_t)place;
    forest_renumber(&graph->forest, new_numbers);
    TRY(edges_renumber(&graph->edges, new_numbers, error));
    TRY(edges_renumber(&graph->nearest, new_numbers, error));
    return vector_store_reorder(&layer->nodes, order, error);
}

static Status grow_on_device(Forest *forest, VectorStore *nodes, Random random, Error *error) {
    TRY(vector_store_upload(nodes, error));
    ClTree tree;
    Status status;
    TRY_OR_DONE(cl_tree_create(nodes, &tree, error));
    TRY_OR_DONE(cl_tree_grow(&tree, random, error));
    TRY_OR_DONE(cl_tree_read(&tree, forest, 0, error));
done:
    cl_tree_destroy(&tree);
    return status;
}

// Before there is a graph, a tree's order keeps most of a join within the cache.
static Status order_by_tree(Layer *layer, size_t seed, int32_t *order, Error *error) {
    Forest *forest = &layer->graph.forest;
    const Random random = random_stream(seed, "layout", 0);
    TRY(forest_create(1, layer->nodes.count, forest, error));
    TRY(builds_in_gpu_shape(&layer->nodes) ? grow_on_device(forest, &layer->nodes, random, error)
                                           : forest_grow(forest, 0, &layer->nodes, random, error));
    memcpy(order, forest->orders, forest_order_bytes(forest));
    return STATUS_OK;
}

static Status order_by_traversal(const Edges *nearest, int32_t *order, Error *error) {
    Edges followed;
    Status status;
    TRY_OR_DONE(edges_first(nearest, min_size(FOLLOWED_EDGES, nearest->width), &followed, error));
    TRY_OR_DONE(edges_download(&followed, error));
    TRY_OR_DONE(traversal_order(&followed, order, error));
done:
    edges_destroy(&followed);
    return status;
}

// Drops what the device holds of a layer whose host has it all.
static void unload(Layer *layer) {
    cl_rows_destroy(&layer->nodes.resident);
    cl_buffer_destroy(&layer->graph.edges.resident);
    cl_buffer_destroy(&layer->graph.nearest.resident);
}

// Whether the device could hold another build like those so far, beside what it has now.
static bool has_room_to_spare(const VectorStore *nodes) {
    const ClDevice *device = nodes->frame->device->opencl;
    return builds_in_gpu_shape(nodes) && cl_memory_left(device) >= cl_memory_peak(device);
}

Status layer_connect(const LayerBuild *build, Layer *layer, Error *error) {
    Graph *graph = &layer->graph;
    Edges lists = {0};
    Status status;
    TRY_OR_DONE(vector_store_upload(&layer->nodes, error));
    TRY_OR_DONE(descent_run(&layer->nodes, build->params, &lists, &graph->forest, error));
    const size_t degree = min_size(build->params->degree, lists.width);
    TRY_OR_DONE(build->connect(&layer->nodes, &lists, degree, &graph->edges, error));
    TRY_OR_DONE(edges_first(&lists, degree, &graph->nearest, error));
done:
    edges_destroy(&lists);
    return status;
}

// A layer gets either representatives for an upper layer, or landmarks.
static Status find_edges(const LayerBuild *build, Layer *layer, Representatives *representatives,
                         Error *error) {
    Graph *graph = &layer->graph;
    int32_t *order = NULL;
    TRY(ALLOCATE(order, 2 * layer->nodes.count, error));
    Status status;
    TRY_OR_DONE(order_by_tree(layer, build->params->seed, order, error));
    TRY_OR_DONE(reorder(layer, order, error));
    TRY_OR_DONE(layer_connect(build, layer, error));
    TRY_OR_DONE(order_by_traversal(&graph->nearest, order, error));
    TRY_OR_DONE(reorder(layer, order, error));
    TRY_OR_DONE(edges_download(&graph->edges, error));
    TRY_OR_DONE(edges_download(&graph->nearest, error));
    if (build->level < MOST_UPPER_LAYERS)
        TRY_OR_DONE(near_copies_represent(&layer->nodes, &graph->nearest, representatives, error));
    if (representatives->count == 0)
        TRY_OR_DONE(traversal_find_landmarks(&graph->nearest, &graph->landmarks, error));
done:
    free(order);
    return status;
}

// See inversion.h. The trees are discarded, because they split the inverted rows, and a query is
// not inverted.
static Status find_edges_for_products(const LayerBuild *build, Layer *layer,
                                      Representatives *representatives, Error *error) {
    VectorStore *nodes = &layer->nodes;
    const Vectors base = nodes->source.base;
    Frame euclidean;
    RowMoments moments = {0};
    Status status;
    TRY_OR_DONE(frame_create(build->frame->device, base, METRIC_EUCLIDEAN, &euclidean, error));
    LayerBuild inverted = *build;
    inverted.frame = &euclidean;
    TRY_OR_DONE(inversion_measure(&base, nodes->ids, nodes->count, &moments, error));
    inversion_place_pole(&moments, false);
    TRY_OR_DONE(vector_store_reframe(nodes, &euclidean, inversion_about(moments.mean), error));
    TRY_OR_DONE(find_edges(&inverted, layer, representatives, error));
    forest_destroy(&layer->graph.forest);
    unload(layer); // the host changes both the rows and the edges
    TRY_OR_DONE(vector_store_reframe(nodes, build->frame, (RowTransform){0}, error));
    TRY_OR_DONE(opposite_edges_add(&inverted, layer, error));
    TRY_OR_DONE(extreme_points_add(nodes, build->params->seed, &layer->graph.landmarks, error));
done:
    free(moments.mean);
    frame_destroy(&euclidean);
    return status;
}

// Replaces each node's nearest neighbours by what a search from it finds. Each list gets one more
// entry, because the node may find itself.
static Status search_for_nearest(Graph *graph, const DescentParams *params, Error *error) {
    const size_t count = graph->nodes->count, k = min_size(params->degree + 1, count);
    const size_t beam = params->build_k + 1;
    const BeamSearch search = {.beam_width = beam,
                               .entry_points = k,
                               .max_steps = STEPS_PER_BEAM_PLACE * beam,
                               .node_numbers = true};
    Neighbours found;
    Status status;
    TRY_OR_DONE(neighbours_create(count, k, &found, error));
    TRY_OR_DONE(graph_search(graph, &search, &found, &(uint64_t){0}, error));
    edges_destroy(&graph->nearest);
    graph->nearest = (Edges){found.ids, .nodes = found.rows, .width = found.k};
    found.ids = NULL;
    TRY_OR_DONE(graph_upload(graph, error));
done:
    neighbours_destroy(&found);
    return status;
}

// Sets `unreliable` if the lists of nearest neighbours have to be found again by a search.
static Status build_from(const LayerBuild *build, const StoreSource *source, int32_t *ids,
                         size_t count, Layer *layer, bool *unreliable, Error *error) {
    Graph *graph = &layer->graph;
    const bool products = build->frame->space.metric == METRIC_IP;
    Representatives chosen = {0};
    Status status;
    graph->nodes = &layer->nodes;
    TRY_OR_DONE(vector_store_for_scoring(build->frame, source, ids, count, &layer->nodes, error));
    TRY_OR_DONE((products ? find_edges_for_products : find_edges)(build, layer, &chosen, error));
    *unreliable = !build->only_queries && (products || chosen.crowded);
    if (build->only_queries)
        edges_destroy(&graph->nearest);
    if (chosen.count > 0) {
        if (!has_room_to_spare(&layer->nodes))
            unload(layer);
        TRY_OR_DONE(ALLOCATE(graph->upper, 1, error));
        LayerBuild above = *build;
        above.level++;
        above.only_queries = true;
        status = build_from(&above, &(StoreSource){.base = vector_store_rows(&layer->nodes)},
                            chosen.nodes, chosen.count, graph->upper, &(bool){false}, error);
        chosen.nodes = NULL;
    }
done:
    free(chosen.nodes);
    return status;
}

Status layer_build(const LayerBuild *build, const StoreSource *source, int32_t *ids, size_t count,
                   Layer *layer, Error *error) {
    bool unreliable = false;
    TRY(build_from(build, source, ids, count, layer, &unreliable, error));
    TRY(layer_upload(layer, error));
    return unreliable ? search_for_nearest(&layer->graph, build->params, error) : STATUS_OK;
}
