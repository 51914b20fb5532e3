#include "indices/proximity/build/rear_edges.h"

#include "base/float_bits.h"
#include "base/radix.h"
#include "indices/proximity/inversion.h"

// The rear is an eighth of the nodes; or of a small graph, whose answers spread wider, up to a
// third. A large rear has a rear of its own. A search of a tiny graph meets most nodes anyway.
enum { NODES_A_REAR_NODE = 8, USUAL_REAR = 1024, LEAST_REAR = 64, LEAST_FURTHER_REAR = 2048 };

// One edge in so many may leave the rear.
enum { EDGES_AN_EXIT = 4 };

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

// Each node below its product with the mean, in ascending order. `keys` has room for twice as many.
static const uint64_t *sort_nodes(const VectorStore *nodes, const Spread *spread,
                                  const Scratch *buffers, uint64_t *keys) {
    const Vectors rows = vector_store_rows(nodes);
#pragma omp parallel for
    for (size_t node = 0; node < nodes->count; node++) {
        const float *row = vectors_row(&rows, node, scratch_rows(buffers));
        double product = 0;
        for (size_t d = 0; d < spread->dim; d++)
            product += row[d] * spread->mean[d];
        const double along = (product / spread->length - spread->length) / spread->radius;
        keys[node] = (uint64_t)float_ordered((float)along) << 32 | node;
    }
    return radix_sort(keys, keys + nodes->count, nodes->count, 32, 64);
}

// The first `count` of the keys become the nodes of `rear`.
static Status connect_rear(const LayerBuild *build, const VectorStore *nodes, const uint64_t *keys,
                           size_t count, Layer *rear, Error *error) {
    DescentParams params = *build->params;
    params.degree -= params.degree / EDGES_AN_EXIT;
    int32_t *ids = NULL;
    TRY(ALLOCATE(ids, count, error));
    for (size_t i = 0; i < count; i++)
        ids[i] = nodes->ids[(uint32_t)keys[i]];
    Spread spread;
    Status status = inversion_measure(&nodes->source.base, ids, count, &spread, error);
    if (status != STATUS_OK) {
        free(ids);
        goto done;
    }
    inversion_place_pole(&spread, true);
    const StoreSource inverted = {.base = nodes->source.base,
                                  .transform = inversion_about(spread.mean)};
    TRY_OR_DONE(vector_store_for_scoring(build->frame, &inverted, ids, count, &rear->nodes, error));
    TRY_OR_DONE(layer_connect(&(LayerBuild){build->frame, &params, build->connect, build->level},
                              rear, error));
done:
    free(spread.mean);
    return status;
}

// The spare places keep the first edges that leave the rear.
static Status replace_edges(const Edges *rear, const uint64_t *keys, Edges *edges, Error *error) {
    bool *inside = NULL;
    TRY(ALLOCATE(inside, edges->nodes, error));
    for (size_t i = 0; i < rear->nodes; i++)
        inside[(uint32_t)keys[i]] = true;
    for (size_t i = 0; i < rear->nodes; i++) {
        const int32_t node = (int32_t)(uint32_t)keys[i];
        int32_t *targets = edges_of(edges, node);
        size_t count = 0;
        for (size_t old = 0; old < edges->width && count + rear->width < edges->width; old++)
            if (!inside[targets[old]])
                targets[count++] = targets[old];
        for (size_t place = 0; place < rear->width; place++)
            targets[count++] = (int32_t)(uint32_t)keys[edges_of(rear, i)[place]];
        while (count < edges->width)
            targets[count++] = node;
    }
    free(inside);
    return STATUS_OK;
}

size_t rear_edges_nodes(size_t nodes) {
    return clamp_size(USUAL_REAR, nodes / NODES_A_REAR_NODE, nodes / 3);
}

Status rear_edges_add(const LayerBuild *build, Layer *layer, Error *error) {
    const VectorStore *nodes = &layer->nodes;
    size_t count = rear_edges_nodes(nodes->count);
    if (count < LEAST_REAR)
        return STATUS_OK;
    Scratch buffers;
    TRY(scratch_create_rows(2, nodes->frame->space.dim, &buffers, error));
    Spread spread = {0};
    uint64_t *keys = NULL;
    Layer rear = {0};
    Status status = STATUS_OK;
    if (!is_one_sided(nodes, build->params->seed, scratch_rows(&buffers)))
        goto done;
    TRY_OR_DONE(inversion_measure(&nodes->source.base, nodes->ids, nodes->count, &spread, error));
    TRY_OR_DONE(ALLOCATE(keys, 2 * nodes->count, error));
    const uint64_t *sorted = sort_nodes(nodes, &spread, &buffers, keys);
    do {
        TRY_OR_DONE(connect_rear(build, nodes, sorted, count, &rear, error));
        TRY_OR_DONE(replace_edges(&rear.graph.edges, sorted, &layer->graph.edges, error));
        layer_destroy(&rear);
        count /= NODES_A_REAR_NODE;
    } while (count >= LEAST_FURTHER_REAR);
done:
    layer_destroy(&rear);
    free(buffers.bytes);
    free(keys);
    free(spread.mean);
    return status;
}
