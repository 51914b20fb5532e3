#include "indices/proximity/coded_search.h"

// A node comes first among its own neighbours, unless its list was found by a search, which has put
// the node where it belongs.
static void read_out(const Graph *graph, Neighbours *found) {
    const VectorStore *nodes = graph->nodes;
    const size_t width = graph->nearest.width;
#pragma omp parallel for
    for (size_t node = 0; node < nodes->count; node++) {
        const int32_t *nearest = edges_of(&graph->nearest, node);
        bool placed = nodes->frame->space.metric == METRIC_IP;
        for (size_t i = 0; i < width; i++)
            placed |= (size_t)nearest[i] == node;
        const Neighbours row = neighbours_slice(found, (size_t)nodes->ids[node], 1);
        for (size_t i = 0; i < row.k; i++) {
            const size_t rank = i - !placed;
            row.ids[i] = !placed && i == 0 ? nodes->ids[node]
                         : rank < width    ? nodes->ids[nearest[rank]]
                                           : NO_NEIGHBOUR;
            row.distances[i] = (float)i; // keeps the order while copies are inserted
        }
    }
}

typedef struct {
    const Graph *graph;
    BeamSearch search;
    uint64_t *evaluations;
} DeviceBeam;

static Status search_device_codes(const void *context, const Matrix *queries, size_t first,
                                  Neighbours *found, Error *error) {
    (void)first;
    const DeviceBeam *beam = context;
    const Vectors rows = vectors_of(queries);
    BeamSearch search = beam->search;
    search.queries = &rows;
    return graph_search(beam->graph, &search, found, beam->evaluations, error);
}

static Status search_block(const Graph *graph, BeamSearch search, const Matrix *queries,
                           Neighbours *found, uint64_t *evaluations, Error *error) {
    const Vectors rows = vectors_of(queries);
    CodedQuery *coded = NULL;
    Status status =
        quantiser_encode_queries(graph->nodes->source.codes.quantiser, queries, &coded, error);
    search.queries = &rows;
    search.coded = coded;
    if (status == STATUS_OK)
        status = graph_search(graph, &search, found, evaluations, error);
    free(coded);
    return status;
}

Status graph_search_codes(const Graph *graph, const BeamSearch *search, Neighbours *found,
                          uint64_t *evaluations, Error *error) {
    if (!search->queries) {
        read_out(graph, found);
        return STATUS_OK;
    }
    const Matrix queries = vectors_matrix(search->queries);
    const DeviceCodes *on_device = graph->nodes->source.device_codes;
    if (on_device) {
        const RowSearch rows = {search_device_codes, &(DeviceBeam){graph, *search, evaluations},
                                min_size(search->beam_width, MAX_K)};
        return device_codes_search(on_device, rows, &queries, search->rerank, found, error);
    }
    const size_t step = even_part(queries.rows, MOST_CODED_QUERIES);
    for (size_t first = 0; first < queries.rows; first += step) {
        const Matrix block = matrix_slice(&queries, first, step);
        Neighbours block_found = neighbours_slice(found, first, step);
        TRY(search_block(graph, *search, &block, &block_found, evaluations, error));
    }
    return STATUS_OK;
}
