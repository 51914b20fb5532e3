// Scans a store. The kernels do the search, and this file spares them repeated work: copies among
// the points are left out of the lists, and equal queries are answered once.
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

// Searches for the queries that are no copies. `probes` is zeroed for a scan of all points.
static Status scan_for_distinct_queries(const VectorStore *store, const Matrix *queries,
                                        Probes probes, Neighbours *found, Error *error) {
    Duplicates duplicates = {0};
    int32_t *rows = NULL, *visited = NULL;
    size_t count = 0;
    Matrix distinct = {0};
    Neighbours answers = {0};
    Status status;
    TRY_OR_DONE(ALLOCATE(rows, queries->rows, error));
    TRY_OR_DONE(duplicates_find(vectors_of(queries), &duplicates, rows, &count, error));
    TRY_OR_DONE(matrix_gather(queries, rows, count, &distinct, error));
    TRY_OR_DONE(neighbours_create(count, found->k, &answers, error));
    TRY_OR_DONE(ALLOCATE(visited, count * probes.width, error));
    for (size_t i = 0; i < count; i++)
        for (size_t rank = 0; rank < probes.width; rank++)
            visited[i * probes.width + rank] = probes.visited[rows[i] * probes.width + rank];
    probes.visited = visited;
    TRY_OR_DONE(
        scan_distinct_points(store, &distinct, probes.lists ? &probes : NULL, &answers, error));
    for (size_t i = 0; i < count; i++) {
        const Neighbours answer = neighbours_slice(&answers, i, 1);
        neighbours_place(found, rows[i], &answer);
    }
    duplicates_share_answers(&duplicates, found);
done:
    duplicates_destroy(&duplicates);
    matrix_destroy(&distinct);
    neighbours_destroy(&answers);
    free(rows);
    free(visited);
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
    const size_t query_bytes = queries->dim * sizeof(float) + found->k * sizeof(Candidate);
    const size_t step = even_part(queries->rows, divide_up(MOST_GATHERED_BYTES, query_bytes));
    for (size_t first = 0; first < queries->rows; first += step) {
        const Matrix part = matrix_slice(queries, first, step);
        Neighbours part_found = neighbours_slice(found, first, step);
        const Probes part_probes =
            probes ? (Probes){probes->lists, probes->visited + first * probes->width, probes->width}
                   : (Probes){0};
        TRY(scan_for_distinct_queries(store, &part, part_probes, &part_found, error));
    }
    return STATUS_OK;
}
