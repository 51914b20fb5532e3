// Exact search: every query against every point.
#include "indices/index.h"
#include "vectors/store.h"

typedef struct {
    Frame frame;
    VectorStore points;
} Exhaustive;

static IndexMemory memory(const void *params, const MemoryRequest *request) {
    (void)params;
    const size_t points = points_memory(request, false);
    return (IndexMemory){
        points,
        points + query_block_memory(request) +
            vector_store_scan_memory(&request->setup, search_batch_rows(request), request->k, 0)};
}

static Status build(const void *params, const IndexInput *input, void **index, Error *error) {
    (void)params;
    Exhaustive *exhaustive = NULL;
    TRY(ALLOCATE(exhaustive, 1, error));
    *index = exhaustive;
    TRY(index_frame_create(input, &exhaustive->frame, error));
    const StoreSource source = index_store_source(input);
    return vector_store_create(&exhaustive->frame, &source, NULL, &exhaustive->points, error);
}

static Status search(const void *index, const SearchRequest *request, Neighbours *found,
                     uint64_t *evaluations, Error *error) {
    const Matrix *queries = &request->queries;
    const Exhaustive *exhaustive = index;
    *evaluations += queries->rows * exhaustive->points.source.base.rows;
    return vector_store_search(&exhaustive->points, &(ScanRequest){queries, NULL, request->rerank},
                               found, error);
}

// The base is all there is to it.
static Status save(const void *index, ArchiveWriter *writer, Error *error) {
    (void)index, (void)writer, (void)error;
    return STATUS_OK;
}

static Status load(const void *params, const IndexInput *input, ArchiveReader *reader, void **index,
                   Error *error) {
    (void)reader;
    return build(params, input, index, error);
}

static const VectorStore *store(const void *index) {
    return &((const Exhaustive *)index)->points;
}

static Footprint footprint(const void *index) {
    return vector_store_footprint(store(index));
}

static void destroy(void *index) {
    Exhaustive *exhaustive = index;
    if (!exhaustive)
        return;
    vector_store_destroy(&exhaustive->points);
    frame_destroy(&exhaustive->frame);
    free(exhaustive);
}

const IndexType exhaustive_index = {
    .name = "exhaustive",
    .label = "Exhaustive",
    .help = "Compares each query with every point. Exact, unless it is given codes.",
    .exhaustive = true,
    .store = store,
    .memory = memory,
    .build = build,
    .search = search,
    .save = save,
    .load = load,
    .footprint = footprint,
    .destroy = destroy,
};
