// What nndescent and cagra share as indices. Equal rows are merged into one node before the graph
// is built or loaded, and a search puts the copies back into its results.
#include "indices/proximity/graph_index.h"

#include "indices/proximity/coded_search.h"
#include "indices/proximity/graph_copies.h"
#include "indices/proximity/graph_file.h"
#include "kernels/duplicates.h"

typedef struct {
    Frame frame;
    Duplicates duplicates;
    Layer layer;
    bool saves_duplicates; // since there will be no originals to find them in
} GraphIndex;

// Makes everything but the layer, and lists the `distinct` rows, which are to be its nodes. On
// success the caller owns that list.
static Status create(const IndexInput *input, ArchiveReader *reader, GraphIndex **index,
                     int32_t **distinct, size_t *count, Error *error) {
    TRY(ALLOCATE(*index, 1, error));
    (*index)->saves_duplicates = input->store.originals == ORIGINALS_NONE;
    TRY(index_frame_create(input, &(*index)->frame, error));
    TRY(ALLOCATE(*distinct, input->base.rows, error));
    Duplicates *duplicates = &(*index)->duplicates;
    const Status status =
        input->base.values
            ? duplicates_find(input->base, duplicates, *distinct, count, error)
            : duplicates_load(reader, input->base.rows, duplicates, *distinct, count, error);
    if (status != STATUS_OK)
        free(*distinct);
    return status;
}

// Gives the nodes of a finished graph their scalar codes.
static Status encode(GraphIndex *index, const IndexInput *input, Error *error) {
    StoreSource source = index_store_source(input);
    for (Layer *layer = &index->layer; layer; layer = layer->graph.upper) {
        TRY(vector_store_refill(&layer->nodes, &index->frame, &source, error));
        TRY(vector_store_upload(&layer->nodes, error));
        source = vector_store_as_source(&layer->nodes);
    }
    return STATUS_OK;
}

// The edges are found before the nodes get the index's scalar codes, and so do not depend on those.
Status graph_index_build(const GraphParams *params, const IndexInput *input, Connect *connect,
                         void **built, Error *error) {
    GraphIndex *index = NULL;
    int32_t *distinct = NULL;
    size_t count = 0;
    const Status status = create(input, NULL, &index, &distinct, &count, error);
    *built = index;
    TRY(status);
    const StoreSource source =
        store_source(&input->base, &(StoreParams){.codes = input->store.codes}, NULL);
    const LayerBuild build = {&index->frame, &params->descent, connect,
                              .only_queries = input->store.originals == ORIGINALS_NONE};
    TRY(layer_build(&build, &source, distinct, count, &index->layer, error));
    if (input->coding)
        TRY(encode(index, input, error));
    return layer_copy_to_members(&index->layer, error);
}

Status graph_index_search(const void *built, const SearchRequest *request, Neighbours *found,
                          uint64_t *evaluations, Error *error) {
    const GraphIndex *index = built;
    const Graph *graph = &index->layer.graph;
    const GraphParams *params = request->params;
    const Vectors queries = vectors_of(&request->queries);
    const size_t stored = graph->nearest.width + 1;
    const BeamSearch search =
        request->mode == MODE_EXTRACT
            ? (BeamSearch){.beam_width = stored, .entry_points = stored}
            : (BeamSearch){.queries = request->mode == MODE_QUERY ? &queries : NULL,
                           .beam_width = params->beam_width,
                           .entry_points = params->n_entry_points,
                           .max_steps = params->max_beam_iters,
                           .rerank = request->rerank};
    TRY((graph_has_codes(graph) ? graph_search_codes : graph_search)(graph, &search, found,
                                                                     evaluations, error));
    if (!search.queries)
        duplicates_share_answers(&index->duplicates, found);
    duplicates_expand(&index->duplicates, found);
    return STATUS_OK;
}

Status graph_index_save(const void *built, ArchiveWriter *writer, Error *error) {
    const GraphIndex *index = built;
    if (index->saves_duplicates)
        TRY(duplicates_save(&index->duplicates, writer, error));
    return graph_save(&index->layer.graph, writer, error);
}

Status graph_index_load(const void *params, const IndexInput *input, ArchiveReader *reader,
                        void **loaded, Error *error) {
    (void)params;
    GraphIndex *index = NULL;
    int32_t *distinct = NULL;
    size_t count = 0;
    const Status status = create(input, reader, &index, &distinct, &count, error);
    *loaded = index;
    TRY(status);
    Layer *layer = &index->layer;
    const StoreSource source = index_store_source(input);
    TRY(vector_store_for_scoring(&index->frame, &source, distinct, count, &layer->nodes, error));
    TRY(graph_load(reader, layer, error));
    TRY(layer_upload(layer, error));
    return layer_copy_to_members(layer, error);
}

const VectorStore *graph_index_store(const void *index) {
    return &((const GraphIndex *)index)->layer.nodes;
}

Footprint graph_index_footprint(const void *built) {
    const GraphIndex *index = built;
    Footprint footprint = graph_footprint(&index->layer.graph);
    footprint.host += index->duplicates.rows * sizeof *index->duplicates.next;
    return footprint;
}

void graph_index_destroy(void *built) {
    GraphIndex *index = built;
    if (!index)
        return;
    layer_destroy(&index->layer);
    duplicates_destroy(&index->duplicates);
    frame_destroy(&index->frame);
    free(index);
}
