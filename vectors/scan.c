// Scans a store. The kernels do the search, and this file spares them repeated work: copies among
// the points are left out of the lists, and equal queries are answered once.
#include "vectors/coded_scan.h"
#include "vectors/segments.h"

// These keep the test for equal queries cheap, and the copy of the distinct ones small.
enum { QUERIES_PER_SAMPLE = 8, LEAST_SAMPLED_QUERIES = 16 };
#define MOST_GATHERED_BYTES (16 * MIB)

static Status scan_points(const VectorStore *store, const Matrix *queries, const Probes *probes,
                          Neighbours *found, Error *error) {
    if (!store->frame->device->opencl)
        return cpu_points_search(&store->host, queries, probes, found, error);
    TRY(segments_scan(store, queries, probes, found, error));
    duplicates_expand(&store->duplicates, found);
    return STATUS_OK;
}

static Status scan_distinct_points(const VectorStore *store, const Matrix *queries,
                                   const Probes *probes, Neighbours *found, Error *error) {
    if (!probes || !store->kept_before)
        return scan_points(store, queries, probes, found, error);
    Groups lists = {.members = store->own_ids, .count = probes->lists->count};
    TRY(ALLOCATE(lists.starts, lists.count + 1, error));
    for (size_t list = 0; list <= lists.count; list++)
        lists.starts[list] = store->kept_before[probes->lists->starts[list]];
    const Status status = scan_points(
        store, queries, &(Probes){&lists, probes->visited, probes->width}, found, error);
    free(lists.starts);
    return status;
}

size_t vector_store_gathered_queries(size_t count, size_t dim, size_t k) {
    return even_part(count,
                     divide_up(MOST_GATHERED_BYTES, dim * sizeof(float) + k * sizeof(Candidate)));
}

Status vector_store_scan_some(const VectorStore *store, const Matrix *queries,
                              const int32_t *listed, size_t count, Probes probes, Neighbours *found,
                              Error *error) {
    int32_t *visited = NULL;
    Matrix gathered = {0};
    Neighbours answers = {0};
    Status status;
    TRY_OR_DONE(matrix_gather(queries, listed, count, &gathered, error));
    TRY_OR_DONE(neighbours_create(count, found->k, &answers, error));
    TRY_OR_DONE(ALLOCATE(visited, count * probes.width, error));
    for (size_t i = 0; i < count; i++)
        for (size_t rank = 0; rank < probes.width; rank++)
            visited[i * probes.width + rank] = probes.visited[listed[i] * probes.width + rank];
    probes.visited = visited;
    TRY_OR_DONE(
        scan_distinct_points(store, &gathered, probes.lists ? &probes : NULL, &answers, error));
    for (size_t i = 0; i < count; i++) {
        const Neighbours answer = neighbours_slice(&answers, i, 1);
        neighbours_place(found, listed[i], &answer);
    }
done:
    matrix_destroy(&gathered);
    neighbours_destroy(&answers);
    free(visited);
    return status;
}

// Searches for the queries that are no copies.
static Status scan_for_distinct_queries(const VectorStore *store, const Matrix *queries,
                                        Probes probes, Neighbours *found, Error *error) {
    Duplicates duplicates = {0};
    int32_t *rows = NULL;
    size_t count = 0;
    Status status;
    TRY_OR_DONE(ALLOCATE(rows, queries->rows, error));
    TRY_OR_DONE(duplicates_find(vectors_of(queries), &duplicates, rows, &count, error));
    TRY_OR_DONE(vector_store_scan_some(store, queries, rows, count, probes, found, error));
    duplicates_share_answers(&duplicates, found);
done:
    duplicates_destroy(&duplicates);
    free(rows);
    return status;
}

// Equal queries are worth merging because some are very slow: a zero query ties with every unit
// vector, and so has to rank them all.
Status vector_store_scan(const VectorStore *store, const Matrix *queries, const Probes *probes,
                         Neighbours *found, Error *error) {
    const size_t sampled = min_size(DUPLICATES_SAMPLE_ROWS, queries->rows / QUERIES_PER_SAMPLE);
    bool common = false;
    if (store->merges_copies && sampled >= LEAST_SAMPLED_QUERIES)
        TRY(duplicates_sample(vectors_of(queries), sampled, &common, error));
    if (!common)
        return scan_distinct_points(store, queries, probes, found, error);
    const size_t step = vector_store_gathered_queries(queries->rows, queries->dim, found->k);
    for (size_t first = 0; first < queries->rows; first += step) {
        const Matrix part = matrix_slice(queries, first, step);
        Neighbours part_found = neighbours_slice(found, first, step);
        TRY(scan_for_distinct_queries(store, &part, probes_from(probes, first), &part_found,
                                      error));
    }
    return STATUS_OK;
}

typedef struct {
    const VectorStore *store;
    const Probes *probes;
} DeviceScan;

static Status scan_device_codes(const void *context, const Matrix *queries, size_t first,
                                Neighbours *found, Error *error) {
    const DeviceScan *scan = context;
    const Probes probes = probes_from(scan->probes, first);
    return vector_store_scan(scan->store, queries, scan->probes ? &probes : NULL, found, error);
}

Status vector_store_search(const VectorStore *store, const ScanRequest *request, Neighbours *found,
                           Error *error) {
    if (store->coded.bytes)
        return coded_scan(store, request, NULL, found, NULL, error);
    if (!store->source.device_codes)
        return vector_store_scan(store, request->queries, request->probes, found, error);
    const RowSearch search = {scan_device_codes, &(DeviceScan){store, request->probes}, MAX_K};
    return device_codes_search(store->source.device_codes, search, request->queries,
                               request->rerank, found, error);
}
