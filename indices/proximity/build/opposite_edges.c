#include "indices/proximity/build/opposite_edges.h"

#include "base/float_bits.h"
#include "base/radix.h"
#include "indices/proximity/inversion.h"

// The subgraph has an eighth of the nodes, or up to a third in a small graph, whose answers spread
// wider. A large subgraph gets a nested one. A tiny graph gets none, because a search meets most of
// its nodes anyway.
enum {
    NODES_PER_SUBGRAPH_NODE = 8,
    USUAL_SUBGRAPH = 1024,
    LEAST_SUBGRAPH = 64,
    LEAST_NESTED_SUBGRAPH = 2048
};

// One in this many of a node's edges may lead out of the subgraph.
enum { EDGES_PER_EXIT = 4 };

enum { SAMPLED_PAIRS = 1024, MOST_OBTUSE_PAIRS = 64 };

// Where few pairs of nodes have a negative product, a query can point away from all of them.
static bool is_one_sided(const VectorStore *nodes, size_t seed, float *buffer) {
    const Vectors rows = vector_store_rows(nodes);
    Random random = random_stream(seed, "sides", 0);
    size_t obtuse = 0;
    for (size_t pair = 0; pair < SAMPLED_PAIRS; pair++) {
        const float *a = vectors_row(&rows, random_below(&random, nodes->count), buffer);
        const float *b = vectors_row(&rows, random_below(&random, nodes->count), buffer + rows.dim);
        obtuse += nodes->frame->device->cpu.product(a, b, rows.dim) < 0;
    }
    return obtuse <= MOST_OBTUSE_PAIRS;
}

// Returns keys in ascending order of the nodes' products with the mean. A key has the product in
// its high half and the node in its low half. `keys` has room for two per node.
static const uint64_t *sort_nodes(const VectorStore *nodes, const RowMoments *moments,
                                  const Scratch *buffers, uint64_t *keys) {
    const Vectors rows = vector_store_rows(nodes);
#pragma omp parallel for
    for (size_t node = 0; node < nodes->count; node++) {
        const float *row = vectors_row(&rows, node, scratch_rows(buffers));
        double product = 0;
        for (size_t d = 0; d < moments->dim; d++)
            product += row[d] * moments->mean[d];
        const double along = (product / moments->length - moments->length) / moments->radius;
        keys[node] = (uint64_t)float_ordered((float)along) << 32 | node;
    }
    return radix_sort(keys, keys + nodes->count, nodes->count, 32, 64);
}

// Builds the subgraph over the nodes of the first `count` keys.
static Status connect_subgraph(const LayerBuild *build, const VectorStore *nodes,
                               const uint64_t *keys, size_t count, Layer *subgraph, Error *error) {
    DescentParams params = *build->params;
    params.degree -= params.degree / EDGES_PER_EXIT;
    int32_t *ids = NULL;
    TRY(ALLOCATE(ids, count, error));
    for (size_t i = 0; i < count; i++)
        ids[i] = nodes->ids[(uint32_t)keys[i]];
    RowMoments moments;
    Status status = inversion_measure(&nodes->source.base, ids, count, &moments, error);
    if (status != STATUS_OK) {
        free(ids);
        goto done;
    }
    inversion_place_pole(&moments, true);
    const StoreSource inverted = {.base = nodes->source.base,
                                  .transform = inversion_about(moments.mean)};
    TRY_OR_DONE(
        vector_store_for_scoring(build->frame, &inverted, ids, count, &subgraph->nodes, error));
    TRY_OR_DONE(
        layer_connect(&(LayerBuild){build->frame, &params, build->connect, .level = build->level},
                      subgraph, error));
    TRY_OR_DONE(edges_download(&subgraph->graph.edges, error));
done:
    free(moments.mean);
    return status;
}

// Gives the subgraph's nodes its edges. In the entries that remain, each node keeps its first old
// edges that lead out of the subgraph.
static Status replace_edges(const Edges *subgraph, const uint64_t *keys, Edges *edges,
                            Error *error) {
    bool *inside = NULL;
    TRY(ALLOCATE(inside, edges->nodes, error));
    for (size_t i = 0; i < subgraph->nodes; i++)
        inside[(uint32_t)keys[i]] = true;
    for (size_t i = 0; i < subgraph->nodes; i++) {
        const int32_t node = (int32_t)(uint32_t)keys[i];
        int32_t *targets = edges_of(edges, node);
        size_t count = 0;
        for (size_t old = 0; old < edges->width && count + subgraph->width < edges->width; old++)
            if (!inside[targets[old]])
                targets[count++] = targets[old];
        for (size_t place = 0; place < subgraph->width; place++)
            targets[count++] = (int32_t)(uint32_t)keys[edges_of(subgraph, i)[place]];
        while (count < edges->width)
            targets[count++] = node;
    }
    free(inside);
    return STATUS_OK;
}

size_t opposite_edges_nodes(size_t nodes) {
    return clamp_size(USUAL_SUBGRAPH, nodes / NODES_PER_SUBGRAPH_NODE, nodes / 3);
}

Status opposite_edges_add(const LayerBuild *build, Layer *layer, Error *error) {
    const VectorStore *nodes = &layer->nodes;
    size_t count = opposite_edges_nodes(nodes->count);
    if (count < LEAST_SUBGRAPH)
        return STATUS_OK;
    Scratch buffers;
    TRY(scratch_create_rows(2, nodes->frame->space.dim, &buffers, error));
    RowMoments moments = {0};
    uint64_t *keys = NULL;
    Layer subgraph = {0};
    Status status = STATUS_OK;
    if (!is_one_sided(nodes, build->params->seed, (float *)buffers.bytes))
        goto done;
    TRY_OR_DONE(inversion_measure(&nodes->source.base, nodes->ids, nodes->count, &moments, error));
    TRY_OR_DONE(ALLOCATE(keys, 2 * nodes->count, error));
    const uint64_t *sorted = sort_nodes(nodes, &moments, &buffers, keys);
    do {
        TRY_OR_DONE(connect_subgraph(build, nodes, sorted, count, &subgraph, error));
        TRY_OR_DONE(replace_edges(&subgraph.graph.edges, sorted, &layer->graph.edges, error));
        layer_destroy(&subgraph);
        count /= NODES_PER_SUBGRAPH_NODE;
    } while (count >= LEAST_NESTED_SUBGRAPH);
done:
    layer_destroy(&subgraph);
    free(buffers.bytes);
    free(keys);
    free(moments.mean);
    return status;
}
