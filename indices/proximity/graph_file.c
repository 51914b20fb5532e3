#include "indices/proximity/graph_file.h"

enum { MOST_EDGES = 2 * MAX_K };

typedef struct {
    uint64_t edges, nearest; // per node
    uint64_t trees, landmarks, extremes;
} GraphHeader;

Status graph_save(const Graph *graph, ArchiveWriter *writer, Error *error) {
    const Forest *forest = &graph->forest;
    const Landmarks *landmarks = &graph->landmarks;
    const GraphHeader header = {graph->edges.width, graph->nearest.width, forest->trees,
                                landmarks->count, landmarks->extremes};
    TRY(archive_put(writer, &header, 1, sizeof header, error));
    TRY(archive_put(writer, graph->nodes->ids, graph->nodes->count, sizeof(int32_t), error));
    TRY(archive_put(writer, graph->edges.targets, edges_bytes(&graph->edges), 1, error));
    TRY(archive_put(writer, graph->nearest.targets, edges_bytes(&graph->nearest), 1, error));
    TRY(archive_put(writer, forest->splits, forest_split_bytes(forest), 1, error));
    TRY(archive_put(writer, forest->orders, forest_order_bytes(forest), 1, error));
    TRY(archive_put(writer, landmarks->nodes, landmarks->count, sizeof(int32_t), error));
    if (!graph->upper)
        return STATUS_OK;
    TRY(archive_put(writer, &(uint64_t){graph->upper->nodes.count}, 1, sizeof(uint64_t), error));
    return graph_save(&graph->upper->graph, writer, error);
}

// Reads lists of numbers below `bound`, and refuses a list that repeats one, because a search on
// OpenCL relies on that. If the lists are `of_nodes`, each may be padded with its own number.
static Status take_lists(ArchiveReader *reader, size_t lists, size_t width, size_t bound,
                         bool of_nodes, const int32_t **numbers, Error *error) {
    TRY(archive_take_ids(reader, lists * width, bound, numbers, error));
    uint32_t *last_lists = NULL; // the last list that held each number, counting from 1
    TRY(ALLOCATE(last_lists, bound, error));
    bool repeats = false;
    for (size_t list = 0; list < lists; list++) {
        for (size_t i = 0; i < width; i++) {
            const size_t number = (size_t)(*numbers)[list * width + i];
            repeats |= last_lists[number] == list + 1 && !(of_nodes && number == list);
            last_lists[number] = (uint32_t)list + 1;
        }
    }
    free(last_lists);
    return repeats ? archive_damaged(reader, "a list names a node twice", error) : STATUS_OK;
}

static int ids_ascending(const void *a, const void *b) {
    return *(const int32_t *)a - *(const int32_t *)b;
}

static Status load_order(ArchiveReader *reader, VectorStore *nodes, Error *error) {
    const int32_t *ids = NULL;
    TRY(take_lists(reader, 1, nodes->count, nodes->source.base.rows, false, &ids, error));
    int32_t *order = NULL;
    Status status;
    TRY_OR_DONE(ALLOCATE(order, nodes->count, error));
    for (size_t node = 0; node < nodes->count; node++) {
        const int32_t *id =
            bsearch(ids + node, nodes->ids, nodes->count, sizeof *ids, ids_ascending);
        TRY_OR_DONE(id ? STATUS_OK : archive_damaged(reader, "a node is a copy of another", error));
        order[node] = (int32_t)(id - nodes->ids);
    }
    TRY_OR_DONE(vector_store_reorder(nodes, order, error));
done:
    free(order);
    return status;
}

static Status load_edges(ArchiveReader *reader, size_t nodes, size_t width, Edges *edges,
                         Error *error) {
    const int32_t *targets = NULL;
    TRY(take_lists(reader, nodes, width, nodes, true, &targets, error));
    TRY(edges_create(nodes, width, edges, error));
    memcpy(edges->targets, targets, edges_bytes(edges));
    return STATUS_OK;
}

// Any threshold will do, since both ways lead to a leaf.
static Status load_forest(ArchiveReader *reader, size_t nodes, size_t trees, Forest *forest,
                          Error *error) {
    TRY(forest_create(trees, nodes, forest, error));
    const void *splits = NULL;
    TRY(archive_take(reader, forest_split_bytes(forest), 1, &splits, error));
    memcpy(forest->splits, splits, forest_split_bytes(forest));
    for (size_t i = 0; i < trees * forest->leaves; i++)
        for (size_t end = 0; end < 2; end++)
            if ((uint32_t)forest->splits[i].ends[end] >= nodes)
                return archive_damaged(reader, "an id is out of range", error);
    const int32_t *orders = NULL;
    TRY(take_lists(reader, trees, nodes, nodes, false, &orders, error));
    memcpy(forest->orders, orders, forest_order_bytes(forest));
    return STATUS_OK;
}

static Status load_landmarks(ArchiveReader *reader, size_t nodes, const GraphHeader *header,
                             Landmarks *landmarks, Error *error) {
    const int32_t *numbers = NULL;
    TRY(take_lists(reader, 1, header->landmarks, nodes, false, &numbers, error));
    memcpy(landmarks->nodes, numbers, header->landmarks * sizeof *numbers);
    landmarks->count = header->landmarks;
    landmarks->extremes = header->extremes;
    return STATUS_OK;
}

static Status load_header(ArchiveReader *reader, GraphHeader *header, Error *error) {
    const void *stored = NULL;
    TRY(archive_take(reader, 1, sizeof *header, &stored, error));
    *header = *(const GraphHeader *)stored;
    if (header->edges > MOST_EDGES || header->nearest > MOST_EDGES ||
        header->trees > MOST_ENTRY_TREES || header->landmarks > MOST_LANDMARKS ||
        header->extremes > header->landmarks)
        return archive_damaged(reader, "the graph's sizes are out of range", error);
    return STATUS_OK;
}

// Reads everything that follows the nodes' ids.
static Status load_graph(ArchiveReader *reader, const GraphHeader *header, Layer *layer,
                         Error *error) {
    Graph *graph = &layer->graph;
    const size_t nodes = layer->nodes.count;
    graph->nodes = &layer->nodes;
    TRY(load_edges(reader, nodes, header->edges, &graph->edges, error));
    TRY(load_edges(reader, nodes, header->nearest, &graph->nearest, error));
    TRY(load_forest(reader, nodes, header->trees, &graph->forest, error));
    return load_landmarks(reader, nodes, header, &graph->landmarks, error);
}

static Status load_upper_layer(ArchiveReader *reader, Layer *lower, Error *error) {
    const void *stored = NULL;
    TRY(archive_take(reader, 1, sizeof(uint64_t), &stored, error));
    const size_t count = *(const uint64_t *)stored;
    if (count == 0 || count >= lower->nodes.count)
        return archive_damaged(reader, "a layer does not fit the one below it", error);
    GraphHeader header;
    const int32_t *stored_ids = NULL;
    int32_t *ids = NULL;
    TRY(load_header(reader, &header, error));
    TRY(take_lists(reader, 1, count, lower->nodes.count, false, &stored_ids, error));
    TRY(ALLOCATE(lower->graph.upper, 1, error));
    TRY(ALLOCATE(ids, count, error));
    memcpy(ids, stored_ids, count * sizeof *ids);
    const StoreSource source = vector_store_as_source(&lower->nodes);
    TRY(vector_store_for_scoring(lower->nodes.frame, &source, ids, count,
                                 &lower->graph.upper->nodes, error));
    return load_graph(reader, &header, lower->graph.upper, error);
}

Status graph_load(ArchiveReader *reader, Layer *layer, Error *error) {
    GraphHeader header;
    TRY(load_header(reader, &header, error));
    TRY(load_order(reader, &layer->nodes, error));
    TRY(load_graph(reader, &header, layer, error));
    Error more;
    for (size_t i = 0; i < MOST_UPPER_LAYERS && archive_check_end(reader, &more) != STATUS_OK;
         i++) {
        TRY(load_upper_layer(reader, layer, error));
        layer = layer->graph.upper;
    }
    return STATUS_OK;
}
