// What nndescent and cagra share as indices. Equal rows are merged into one node before the graph
// is built or loaded, and a search puts the copies back into its results.
#include "indices/proximity/graph_index.h"

#include "indices/proximity/graph_copies.h"
#include "indices/proximity/graph_file.h"
#include "kernels/duplicates.h"

typedef struct {
    Frame frame;
    Duplicates duplicates;
    Layer layer;
} GraphIndex;

// Makes everything but the layer, and lists the `distinct` rows, which are to be its nodes. On
// success the caller owns that list.
static Status create(const IndexInput *input, GraphIndex **index, int32_t **distinct, size_t *count,
                     Error *error) {
    TRY(ALLOCATE(*index, 1, error));
    TRY(frame_create(input->device, input->base, input->metric, &(*index)->frame, error));
    TRY(ALLOCATE(*distinct, input->base.rows, error));
    const Status status =
        duplicates_find(input->base, &(*index)->duplicates, *distinct, count, error);
    if (status != STATUS_OK)
        free(*distinct);
    return status;
}

Status graph_index_build(const GraphParams *params, const IndexInput *input, Connect *connect,
                         void **built, Error *error) {
    GraphIndex *index = NULL;
    int32_t *distinct = NULL;
    size_t count = 0;
    const Status status = create(input, &index, &distinct, &count, error);
    *built = index;
    TRY(status);
    const StoreSource source = index_store_source(input);
    TRY(layer_build(&(LayerBuild){&index->frame, &params->descent, connect, 0}, &source, distinct,
                    count, &index->layer, error));
    return layer_copy_to_members(&index->layer, error);
}

static Status answer(const GraphIndex *index, const BeamSearch *search, Neighbours *found,
                     uint64_t *evaluations, Error *error) {
    TRY(graph_search(&index->layer.graph, search, found, evaluations, error));
    if (!search->queries)
        duplicates_share_answers(&index->duplicates, found);
    duplicates_expand(&index->duplicates, found);
    return STATUS_OK;
}

Status graph_index_search(const void *built, const SearchRequest *request, Neighbours *found,
                          uint64_t *evaluations, Error *error) {
    const GraphIndex *index = built;
    const GraphParams *params = request->params;
    if (request->mode == MODE_EXTRACT) {
        const size_t stored = index->layer.graph.nearest.width + 1;
        return answer(index, &(BeamSearch){.beam_width = stored, .entry_points = stored}, found,
                      evaluations, error);
    }
    const Vectors queries = vectors_of(&request->queries);
    const BeamSearch search = {.queries = request->mode == MODE_QUERY ? &queries : NULL,
                               .beam_width = params->beam_width,
                               .entry_points = params->n_entry_points,
                               .max_steps = params->max_beam_iters};
    return answer(index, &search, found, evaluations, error);
}

Status graph_index_save(const void *index, ArchiveWriter *writer, Error *error) {
    return graph_save(&((const GraphIndex *)index)->layer.graph, writer, error);
}

Status graph_index_load(const void *params, const IndexInput *input, ArchiveReader *reader,
                        void **loaded, Error *error) {
    (void)params;
    GraphIndex *index = NULL;
    int32_t *distinct = NULL;
    size_t count = 0;
    const Status status = create(input, &index, &distinct, &count, error);
    *loaded = index;
    TRY(status);
    Layer *layer = &index->layer;
    const StoreSource source = index_store_source(input);
    TRY(vector_store_for_scoring(&index->frame, &source, distinct, count, &layer->nodes, error));
    TRY(graph_load(reader, layer, error));
    TRY(layer_upload(layer, error));
    return layer_copy_to_members(layer, error);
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
