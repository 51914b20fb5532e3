#include "indices/proximity/graph.h"

#include "indices/proximity/graph_copies.h"

void graph_destroy(Graph *graph) {
    edges_destroy(&graph->edges);
    edges_destroy(&graph->nearest);
    forest_destroy(&graph->forest);
    graph_unload(graph);
    if (graph->upper)
        layer_destroy(graph->upper);
    free(graph->upper);
    graph->upper = NULL;
}

Status layer_upload(Layer *layer, Error *error) {
    for (; layer; layer = layer->graph.upper) {
        TRY(vector_store_upload(&layer->nodes, error));
        TRY(graph_upload(&layer->graph, error));
    }
    return STATUS_OK;
}

void layer_destroy(Layer *layer) {
    graph_destroy(&layer->graph);
    vector_store_destroy(&layer->nodes);
}

static bool may_use_cpu(const Device *device) {
    return !device->opencl || strcmp(device->params.device, "auto") == 0;
}

Footprint graph_footprint(const Graph *graph) {
    const VectorStore *nodes = graph->nodes;
    const Device *device = nodes->frame->device;
    const size_t structure = edges_bytes(&graph->edges) + edges_bytes(&graph->nearest) +
                             forest_split_bytes(&graph->forest) +
                             forest_order_bytes(&graph->forest) +
                             graph->landmarks.count * sizeof(int32_t);
    const Footprint vectors = vector_store_footprint(nodes);
    Footprint footprint = graph->upper ? graph_footprint(&graph->upper->graph) : (Footprint){0};
    footprint.host +=
        may_use_cpu(device) ? structure + vectors.host : nodes->count * sizeof *nodes->ids;
    footprint.device += device->opencl ? (1 + graph->copy_count) * (structure + vectors.device) : 0;
    return footprint;
}

// Fills in the search's `entries`. No list has a gap, because a search finds at least as many nodes
// as it has entry points.
static Status search_upper_layer(const Graph *graph, BeamSearch *search, uint64_t *evaluations,
                                 Error *error) {
    const Vectors queries = beam_search_vectors(search, graph);
    const BeamSearch above = {.queries = &queries,
                              .beam_width = search->beam_width,
                              .entry_points = search->entry_points,
                              .max_steps = search->max_steps,
                              .coded = search->coded};
    const size_t count = min_size(search->entry_points, graph->upper->nodes.count);
    Neighbours found;
    Status status = neighbours_create(above.queries->rows, count, &found, error);
    if (status == STATUS_OK)
        status = graph_search(&graph->upper->graph, &above, &found, evaluations, error);
    search->entries = (Edges){found.ids, .nodes = found.rows, .width = found.k};
    found.ids = NULL;
    neighbours_destroy(&found);
    return status;
}

Status graph_search(const Graph *graph, const BeamSearch *search, Neighbours *found,
                    uint64_t *evaluations, Error *error) {
    const Device *device = graph->nodes->frame->device;
    const size_t queries = beam_search_queries(search, graph);
    if (queries == 0)
        return STATUS_OK;
    const bool on_cpu =
        !device->opencl ||
        (may_use_cpu(device) && queries <= cl_tuning(device->opencl)->cpu_batch * device->threads);
    GraphSearch *run = on_cpu ? graph_search_cpu : graph_search_cl;
    BeamSearch entered = *search;
    Status status;
    if (graph->upper && search->max_steps > 0)
        TRY_OR_DONE(search_upper_layer(graph, &entered, evaluations, error));
    TRY_OR_DONE(run(graph, &entered, found, evaluations, error));
done:
    edges_destroy(&entered.entries);
    return status;
}
