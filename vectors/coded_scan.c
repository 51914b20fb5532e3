// Searches a store's codes on the CPU. It encodes the queries, chooses their lists if the caller
// has not, and deals the queries to the threads in batches. A thread scans one list at a time for
// the queries that visit it, and then reranks each query's pool. The few queries whose pools prove
// too small are searched again with larger ones, and if those are too, among the originals.
#include "vectors/coded_scan.h"

#include "base/tasks.h"
#include "kernels/batch_sizes.h"
#include "vectors/rerank.h"

// Fewer queries than this share too few lists to pay for grouping them.
enum { LEAST_GROUPED_QUERIES = 16 };

// A batch of a scan of all points stays in the first-level cache.
enum { FLAT_BATCH = 16 * TILE_QUERIES };

// Queries that are unlike the base often need a few times the pool that the trial on the base
// chose.
enum { POOL_GROWTH = 8 };

// So many lists count as the least effort: see rerank_margin().
enum { FEW_LISTS = 8 };

typedef struct {
    const VectorStore *store;
    Matrix queries;
    CodedQuery *coded;
    Probes probes; // zeroed for a scan of all points
    double rerank;
    Neighbours found;
    size_t pool, batch_size;
    int32_t *pending; // the queries to search, in order; or NULL for all, as they come
    size_t pending_count;
    bool *doubtful; // of each query: its pool was too small
    Scratch scratch;
} CodedScan;

// ---- Choosing lists

typedef struct {
    const CodedScan *scan;
    const NearestLists *nearest;
    int32_t *chosen;
    Scratch scratch;
    _Atomic uint64_t members;
} ListChoice;

static CodeScanner centroid_scanner_in(Arena *arena, const ListChoice *job) {
    return code_scanner_in(arena, job->scan->store->host.kernels, &job->nearest->centroids->coded,
                           min_size(job->scan->queries.rows, FLAT_BATCH), job->nearest->width);
}

// Estimates order the lists well enough, so no centroid is measured exactly.
static void choose_for_batch(void *context, size_t first, size_t end) {
    ListChoice *job = context;
    const NearestLists *nearest = job->nearest;
    Arena arena = scratch_arena(&job->scratch);
    const CodeScanner scanner = centroid_scanner_in(&arena, job);
    for (size_t query = first; query < end; query++)
        code_scanner_start(&scanner, query - first, &job->scan->coded[query]);
    code_scanner_scan(&scanner, 0, nearest->lists->count, NULL, end - first);
    uint64_t members = 0;
    for (size_t query = first; query < end; query++) {
        const Candidate *lists = code_scanner_finish(&scanner, query - first, &(size_t){0});
        for (size_t rank = 0; rank < nearest->width; rank++) {
            job->chosen[query * nearest->width + rank] = (int32_t)lists[rank].id;
            members += group_size(nearest->lists, lists[rank].id);
        }
    }
    job->members += members;
}

static Status choose_lists(ListChoice *job, uint64_t *evaluations, Error *error) {
    Arena measured = {0};
    centroid_scanner_in(&measured, job);
    TRY(scratch_create(&measured, &job->scratch, error));
    tasks_run(job->scan->queries.rows, FLAT_BATCH, choose_for_batch, job);
    *evaluations += job->members;
    free(job->scratch.bytes);
    return STATUS_OK;
}

// ---- Scanning

typedef struct {
    CodeScanner scanner;
    Reranker reranker;
    int32_t *wanted;
    Groups visitors;
} ScanThread;

static bool is_grouped(const CodedScan *scan) {
    return scan->probes.lists && scan->pending_count >= LEAST_GROUPED_QUERIES;
}

static ScanThread scan_thread_in(Arena *arena, const CodedScan *scan) {
    const VectorStore *store = scan->store;
    const size_t lists = scan->probes.lists ? scan->probes.lists->count : 0;
    const size_t visits = is_grouped(scan) ? scan->batch_size * scan->probes.width : 0;
    const double effort = scan->probes.lists ? (double)scan->probes.width / FEW_LISTS : INFINITY;
    ScanThread thread = {.visitors.count = lists};
    thread.scanner =
        code_scanner_in(arena, store->host.kernels, &store->coded, scan->batch_size, scan->pool);
    thread.reranker =
        reranker_in(arena, &store->host, scan->found.k, scan->rerank, rerank_margin(effort));
    thread.wanted = arena_take(arena, visits, sizeof(int32_t));
    thread.visitors.members = arena_take(arena, visits, sizeof(int32_t));
    thread.visitors.starts = arena_take(arena, visits ? lists + 2 : 0, sizeof(uint32_t));
    return thread;
}

static size_t query_at(const CodedScan *scan, size_t position) {
    return scan->pending ? (size_t)scan->pending[position] : position;
}

static size_t list_start(const CodedScan *scan, size_t list) {
    return vector_store_kept_before(scan->store, scan->probes.lists->starts[list]);
}

static void scan_list(const CodedScan *scan, const ScanThread *thread, size_t list,
                      const int32_t *slots, size_t count) {
    code_scanner_scan(&thread->scanner, list_start(scan, list), list_start(scan, list + 1), slots,
                      count);
}

static void scan_own_lists(const CodedScan *scan, const ScanThread *thread, size_t query,
                           int32_t slot) {
    const size_t width = scan->probes.width;
    const int32_t *visited = scan->probes.visited + query * width;
    for (size_t rank = 0; rank < width; rank++) {
        if (rank + 1 < width)
            code_scanner_prefetch(&thread->scanner, list_start(scan, (size_t)visited[rank + 1]));
        scan_list(scan, thread, (size_t)visited[rank], &slot, 1);
    }
}

static void scan_shared_lists(const CodedScan *scan, ScanThread *thread, size_t first,
                              size_t count) {
    const Probes *probes = &scan->probes;
    for (size_t rank = 0; rank < probes->width; rank = probes_pass_end(probes, rank)) {
        probes_invert(probes, scan->pending + first, count, rank, thread->wanted,
                      &thread->visitors);
        for (size_t list = 0; list < probes->lists->count; list++)
            scan_list(scan, thread, list, group_members(&thread->visitors, list),
                      group_size(&thread->visitors, list));
    }
}

static void search_batch(void *context, size_t first, size_t end) {
    const CodedScan *scan = context;
    const size_t count = end - first;
    Arena arena = scratch_arena(&scan->scratch);
    ScanThread own = scan_thread_in(&arena, scan), *thread = &own;
    for (size_t slot = 0; slot < count; slot++)
        code_scanner_start(&thread->scanner, slot, &scan->coded[query_at(scan, first + slot)]);
    if (is_grouped(scan))
        scan_shared_lists(scan, thread, first, count);
    else if (scan->probes.lists)
        for (size_t slot = 0; slot < count; slot++)
            scan_own_lists(scan, thread, query_at(scan, first + slot), (int32_t)slot);
    else
        code_scanner_scan(&thread->scanner, 0, scan->store->count, NULL, count);
    for (size_t slot = 0; slot < count; slot++) {
        const size_t query = query_at(scan, first + slot);
        Neighbours row = neighbours_slice(&scan->found, query, 1);
        prefetch_all(matrix_row(&scan->queries, query), scan->queries.dim * sizeof(float));
        size_t pooled = 0;
        const Candidate *pool = code_scanner_finish(&thread->scanner, slot, &pooled);
        const bool enough = rerank(&thread->reranker, matrix_row(&scan->queries, query),
                                   &scan->coded[query], pool, pooled, &row);
        scan->doubtful[query] =
            !enough && pooled == scan->pool && (pooled < scan->store->count || scan->rerank < 0);
        if (scan->store->duplicates.next)
            duplicates_expand_row(&scan->store->duplicates, &row);
    }
}

// The same number of batches for every thread.
static size_t choose_batch_size(const CodedScan *scan, size_t threads) {
    const size_t bytes =
        code_scanner_slot_bytes(scan->pool) + 2 * scan->probes.width * sizeof(int32_t);
    const size_t most =
        divide_up(min_size(CPU_BATCH_BYTES, ALL_CPU_BATCHES_BYTES / threads), bytes);
    return even_part(divide_up(scan->pending_count, threads),
                     scan->probes.lists ? most : min_size(most, FLAT_BATCH));
}

static Status order_by_first_list(CodedScan *scan, Error *error) {
    Groups groups = {0};
    const Status status = probes_order_queries(&scan->probes, scan->pending_count, &groups, error);
    SWAP(scan->pending, groups.members);
    groups_destroy(&groups);
    return status;
}

static Status keep_doubtful(CodedScan *scan, Error *error) {
    size_t count = 0;
    for (size_t position = 0; position < scan->pending_count; position++)
        count += scan->doubtful[query_at(scan, position)];
    int32_t *kept = NULL;
    if (count > 0)
        TRY(ALLOCATE(kept, count, error));
    for (size_t position = 0, i = 0; i < count; position++)
        if (scan->doubtful[query_at(scan, position)])
            kept[i++] = (int32_t)query_at(scan, position);
    free(scan->pending);
    scan->pending = kept;
    scan->pending_count = count;
    return STATUS_OK;
}

// Leaves only the doubtful queries pending.
static Status search_codes(CodedScan *scan, Error *error) {
    scan->batch_size = choose_batch_size(scan, (size_t)omp_get_max_threads());
    Arena measured = {0};
    scan_thread_in(&measured, scan);
    TRY(scratch_create(&measured, &scan->scratch, error));
    tasks_run(scan->pending_count, scan->batch_size, search_batch, scan);
    free(scan->scratch.bytes);
    return keep_doubtful(scan, error);
}

static Status search_originals(CodedScan *scan, Error *error) {
    const size_t count = scan->pending_count;
    const size_t step = vector_store_gathered_queries(count, scan->queries.dim, scan->found.k);
    for (size_t first = 0; first < count; first += step)
        TRY(vector_store_scan_some(scan->store, &scan->queries, scan->pending + first,
                                   min_size(step, count - first), scan->probes, &scan->found,
                                   error));
    return STATUS_OK;
}

static Status search_until_sure(CodedScan *scan, Error *error) {
    if (is_grouped(scan))
        TRY(order_by_first_list(scan, error));
    TRY(search_codes(scan, error));
    if (scan->pending_count > 0 && scan->rerank != RERANK_IF_CROWDED) {
        scan->pool = min_size(POOL_GROWTH * scan->pool, scan->store->count);
        TRY(search_codes(scan, error));
    }
    return scan->pending_count > 0 ? search_originals(scan, error) : STATUS_OK;
}

static Status search_block(CodedScan *scan, const NearestLists *nearest, uint64_t *evaluations,
                           Error *error) {
    const size_t total = scan->queries.rows;
    int32_t *chosen = NULL;
    Status status;
    TRY_OR_DONE(quantiser_encode_queries(scan->store->source.codes.quantiser, &scan->queries,
                                         &scan->coded, error));
    TRY_OR_DONE(ALLOCATE_ALIGNED(scan->doubtful, total, error));
    if (nearest) {
        TRY_OR_DONE(ALLOCATE_ALIGNED(chosen, total * nearest->width, error));
        TRY_OR_DONE(
            choose_lists(&(ListChoice){scan, nearest, .chosen = chosen}, evaluations, error));
        scan->probes = (Probes){nearest->lists, chosen, nearest->width};
    }
    scan->pending_count = total;
    TRY_OR_DONE(search_until_sure(scan, error));
done:
    free(scan->coded);
    free(scan->doubtful);
    free(chosen);
    free(scan->pending);
    return status;
}

Status coded_scan(const VectorStore *store, const ScanRequest *request, const NearestLists *nearest,
                  Neighbours *found, uint64_t *evaluations, Error *error) {
    const Matrix *queries = request->queries;
    const size_t most = divide_up(MOST_CHOSEN_LISTS, nearest ? nearest->width : 1);
    const size_t step = even_part(queries->rows, min_size(MOST_CODED_QUERIES, most));
    for (size_t first = 0; first < queries->rows; first += step) {
        CodedScan scan = {store,
                          matrix_slice(queries, first, step),
                          .probes = probes_from(request->probes, first),
                          .rerank = request->rerank,
                          .found = neighbours_slice(found, first, step),
                          .pool = min_size(store->count, store_source_pool(&store->source, found->k,
                                                                           request->rerank))};
        TRY(search_block(&scan, nearest, evaluations, error));
    }
    return STATUS_OK;
}
