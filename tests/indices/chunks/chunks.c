// A trial index, which shows that one folder and one name in the registry are all that an index
// needs. It suits data in which consecutive rows are alike, such as the frames of a recording.
//
// The build cuts the rows into chunks of `chunk_rows`, and draws one row of each as its
// representative. A search ranks the representatives, and then ranks exactly the rows of the
// `open_chunks` chunks whose representatives are nearest. With every chunk open, it is exact.
#include "base/random.h"
#include "indices/index.h"
#include "vectors/store.h"

typedef struct {
    size_t chunk_rows, open_chunks;
} ChunksParams;

// List 0 holds the representatives, and list 1 + c the other rows of chunk c.
enum { REPRESENTATIVES = 0 };

typedef struct {
    size_t chunk_rows;
    Frame frame;
    Groups lists;
    VectorStore store;
} Chunks;

static const Param entries[] = {
    {PARAM(ChunksParams, chunk_rows, PARAM_INTEGER, STAGE_BUILD), .least = 1, .most = MAX_POINTS,
     .fallback.number = 32, .label = "cr", .help = "Consecutive rows that make a chunk"},
    {PARAM(ChunksParams, open_chunks, PARAM_INTEGER, STAGE_SEARCH), .least = 1, .most = MAX_K,
     .fallback.number = 1, .label = "oc", .help = "Chunks whose rows a query ranks"},
};

static size_t chunk_count(const ChunksParams *params, size_t rows) {
    return divide_up(rows, params->chunk_rows);
}

static Status check(const void *params, const DataShape *shape, Error *error) {
    const size_t open = ((const ChunksParams *)params)->open_chunks;
    if (open > chunk_count(params, shape->n))
        return FAIL(error, STATUS_UNSUPPORTED, "open_chunks %zu is more than the %zu chunks", open,
                    chunk_count(params, shape->n));
    return STATUS_OK;
}

static Status create(const ChunksParams *params, const IndexInput *input,
                     const int32_t *representatives, void **index, Error *error) {
    const size_t rows = input->base.rows, count = chunk_count(params, rows);
    Chunks *chunks = NULL;
    TRY(ALLOCATE(chunks, 1, error));
    *index = chunks;
    chunks->chunk_rows = params->chunk_rows;
    TRY(groups_create(1 + count, rows, &chunks->lists, error));
    int32_t *labels = NULL;
    TRY(ALLOCATE(labels, rows, error));
    for (size_t row = 0; row < rows; row++)
        labels[row] = (int32_t)(1 + row / params->chunk_rows);
    for (size_t chunk = 0; chunk < count; chunk++)
        labels[representatives[chunk]] = REPRESENTATIVES;
    groups_fill(&chunks->lists, labels, rows);
    free(labels);
    TRY(frame_create(input->device, input->base, input->metric, &chunks->frame, error));
    const StoreSource source = index_store_source(input);
    TRY(vector_store_create(&chunks->frame, &source, chunks->lists.members, &chunks->store, error));
    // The store keeps equal rows once, which suits only lists that put them together.
    if (chunks->store.count < rows)
        return FAIL(error, STATUS_UNSUPPORTED, "chunks cannot hold many equal rows");
    return STATUS_OK;
}

static Status build(const void *params, const IndexInput *input, void **index, Error *error) {
    const size_t rows = input->base.rows, length = ((const ChunksParams *)params)->chunk_rows;
    int32_t *representatives = NULL;
    TRY(ALLOCATE(representatives, chunk_count(params, rows), error));
    Random random = random_stream(0, "chunks", 0);
    for (size_t first = 0; first < rows; first += length)
        representatives[first / length] =
            (int32_t)(first + random_below(&random, min_size(length, rows - first)));
    const Status status = create(params, input, representatives, index, error);
    free(representatives);
    return status;
}

static Status scan_lists(const Chunks *chunks, const Matrix *queries, const int32_t *visited,
                         size_t width, Neighbours *found, uint64_t *evaluations, Error *error) {
    for (size_t i = 0; i < queries->rows * width; i++)
        *evaluations += group_size(&chunks->lists, visited[i]);
    return vector_store_scan(&chunks->store, queries, &(Probes){&chunks->lists, visited, width},
                             found, error);
}

static Status search(const void *index, const SearchRequest *request, Neighbours *found,
                     uint64_t *evaluations, Error *error) {
    const Chunks *chunks = index;
    const Matrix *queries = &request->queries;
    const size_t open = ((const ChunksParams *)request->params)->open_chunks, width = open + 1;
    Neighbours nearest = {0};
    int32_t *visited = NULL; // starts as zeros, which name the list of representatives
    Status status;
    TRY_OR_DONE(ALLOCATE(visited, queries->rows * width, error));
    TRY_OR_DONE(neighbours_create(queries->rows, open, &nearest, error));
    TRY_OR_DONE(scan_lists(chunks, queries, visited, 1, &nearest, evaluations, error));
    // The last list of each query stays that of the representatives.
    for (size_t query = 0; query < queries->rows; query++)
        for (size_t i = 0; i < open; i++)
            visited[query * width + i] =
                1 + nearest.ids[query * open + i] / (int32_t)chunks->chunk_rows;
    TRY_OR_DONE(scan_lists(chunks, queries, visited, width, found, evaluations, error));
done:
    free(visited);
    neighbours_destroy(&nearest);
    return status;
}

static Status save(const void *index, ArchiveWriter *writer, Error *error) {
    const Groups *lists = &((const Chunks *)index)->lists;
    return archive_put(writer, group_members(lists, REPRESENTATIVES),
                       group_size(lists, REPRESENTATIVES), sizeof(int32_t), error);
}

static Status load(const void *params, const IndexInput *input, ArchiveReader *reader, void **index,
                   Error *error) {
    const size_t count = chunk_count(params, input->base.rows);
    const int32_t *representatives = NULL;
    TRY(archive_take_ids(reader, count, input->base.rows, &representatives, error));
    for (size_t chunk = 0; chunk < count; chunk++)
        if ((size_t)representatives[chunk] / ((const ChunksParams *)params)->chunk_rows != chunk)
            return archive_damaged(reader, "a representative lies outside its chunk", error);
    return create(params, input, representatives, index, error);
}

static Footprint footprint(const void *index) {
    return vector_store_footprint(&((const Chunks *)index)->store);
}

static void destroy(void *index) {
    Chunks *chunks = index;
    vector_store_destroy(&chunks->store);
    groups_destroy(&chunks->lists);
    frame_destroy(&chunks->frame);
    free(chunks);
}

static IndexMemory memory(const void *params, const MemoryRequest *request) {
    const size_t width = ((const ChunksParams *)params)->open_chunks + 1;
    const size_t held =
        vector_store_memory(&request->setup, request->n, request->element, &request->store, true) +
        2 * request->n * sizeof(int32_t);
    const size_t chosen = request->queries * width * (2 * sizeof(int32_t) + sizeof(float));
    const size_t k = max_size(request->k, width);
    return (IndexMemory){held,
                         held + chosen + scan_memory(&request->setup, request->queries, k, width)};
}

static Work work(const void *params, const DataShape *shape, const Device *device) {
    (void)device;
    const ChunksParams *chunks = params;
    const double scanned =
        (double)(2 * chunk_count(chunks, shape->n) + chunks->open_chunks * chunks->chunk_rows);
    return (Work){.per_evaluation = work_of_pairs(1, shape->dim),
                  .evaluations = scanned,
                  .scanned_share = scanned / (double)shape->n};
}

// The effort is left to the default range.
static TuningSpace space(const DataShape *shape, bool build_matters) {
    (void)shape, (void)build_matters;
    return (TuningSpace){{{.param = "chunk_rows", .from = 16, .to = 64, .times = 2}}};
}

const IndexType chunks_index = {
    .name = "chunks",
    .label = "Chunks",
    .help = "Ranks the chunks of consecutive rows whose representatives are nearest to a query.",
    .params = PARAM_TABLE(ChunksParams, entries),
    .effort = "open_chunks",
    .work = work,
    .tuning.space = space,
    .check = check,
    .memory = memory,
    .build = build,
    .search = search,
    .save = save,
    .load = load,
    .footprint = footprint,
    .destroy = destroy,
};
