// Searches a store's codes on the CPU. It encodes the queries, chooses their lists if the caller
// has not, and deals the queries to the threads in batches. A thread scans one list at a time for
// the queries that visit it, and then reranks each query's pool. The few queries whose pools prove
// too small are searched again, among the originals.
#include "vectors/coded_scan.h"

#include "base/tasks.h"
#include "kernels/batch_sizes.h"
#include "vectors/rerank.h"

// Fewer queries than this share too few lists to pay for grouping them.
enum { LEAST_GROUPED_QUERIES = 16 };

// A batch of a scan of all points stays in the first-level cache.
enum { FLAT_BATCH = 16 * TILE_QUERIES };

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
    Groups by_first_list; // empty if the queries keep their order
    bool *doubtful;       // of each query: its pool was too small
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

static ScanThread scan_thread_in(Arena *arena, const CodedScan *scan) {
    const VectorStore *store = scan->store;
    const size_t lists = scan->by_first_list.count;
    const size_t visits = lists ? scan->batch_size * scan->probes.width : 0;
    const double effort = scan->probes.lists ? (double)scan->probes.width / FEW_LISTS : INFINITY;
    ScanThread thread = {.visitors.count = lists};
    thread.scanner =
        code_scanner_in(arena, store->host.kernels, &store->coded, scan->batch_size, scan->pool);
    thread.reranker =
        reranker_in(arena, &store->host, scan->found.k, scan->rerank, rerank_margin(effort));
    thread.wanted = arena_take(arena, visits, sizeof(int32_t));
    thread.visitors.members = arena_take(arena, visits, sizeof(int32_t));
    thread.visitors.starts = arena_take(arena, lists + 2, sizeof(uint32_t));
    return thread;
}

static size_t query_at(const CodedScan *scan, size_t position) {
    return scan->by_first_list.members ? (size_t)scan->by_first_list.members[position] : position;
}

static size_t list_start(const CodedScan *scan, size_t list) {
    return vector_store_kept_before(scan->store, scan->probes.lists->starts[list]);
}

static void scan_list(const CodedScan *scan, const ScanThread *thread, size_t list,
                      const int32_t *slots, size_t count) {
    code_scanner_scan(&thread->scanner, list_start(scan, list), list_start(scan, list + 1), slots,
                      count);
}

static void scan_lists(const CodedScan *scan, ScanThread *thread, size_t first, size_t count) {
    const Probes *probes = &scan->probes;
    if (!scan->by_first_list.members) {
        const int32_t *visited = probes->visited + first * probes->width;
        for (size_t i = 0; i < count * probes->width; i++) {
            if (i + 1 < count * probes->width)
                code_scanner_prefetch(&thread->scanner, list_start(scan, (size_t)visited[i + 1]));
            scan_list(scan, thread, (size_t)visited[i], &(int32_t){(int32_t)(i / probes->width)},
                      1);
        }
        return;
    }
    for (size_t rank = 0; rank < probes->width; rank = probes_pass_end(probes, rank)) {
        probes_invert(probes, scan->by_first_list.members + first, count, rank, thread->wanted,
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
    if (scan->probes.lists)
        scan_lists(scan, thread, first, count);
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
        scan->probes.lists
            ? divide_up(min_size(CPU_BATCH_BYTES, ALL_CPU_BATCHES_BYTES / threads), bytes)
            : FLAT_BATCH;
    return even_part(divide_up(scan->queries.rows, threads), most);
}

static Status search_batches(CodedScan *scan, Error *error) {
    const size_t total = scan->queries.rows;
    if (scan->probes.lists && total >= LEAST_GROUPED_QUERIES)
        TRY(probes_order_queries(&scan->probes, total, &scan->by_first_list, error));
    scan->batch_size = choose_batch_size(scan, (size_t)omp_get_max_threads());
    Arena measured = {0};
    scan_thread_in(&measured, scan);
    TRY(scratch_create(&measured, &scan->scratch, error));
    tasks_run(total, scan->batch_size, search_batch, scan);
    free(scan->scratch.bytes);
    return STATUS_OK;
}

static Status search_doubtful_again(CodedScan *scan, Error *error) {
    size_t count = 0;
    for (size_t query = 0; query < scan->queries.rows; query++)
        count += scan->doubtful[query];
    if (count == 0)
        return STATUS_OK;
    int32_t *rows = NULL;
    TRY(ALLOCATE(rows, count, error));
    for (size_t query = 0, i = 0; i < count; query++)
        if (scan->doubtful[query])
            rows[i++] = (int32_t)query;
    const size_t step = vector_store_gathered_queries(count, scan->queries.dim, scan->found.k);
    Status status = STATUS_OK;
    for (size_t first = 0; first < count && status == STATUS_OK; first += step)
        status = vector_store_scan_some(scan->store, &scan->queries, rows + first,
                                        min_size(step, count - first), scan->probes, &scan->found,
                                        error);
    free(rows);
    return status;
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
    TRY_OR_DONE(search_batches(scan, error));
    TRY_OR_DONE(search_doubtful_again(scan, error));
done:
    free(scan->coded);
    free(scan->doubtful);
    free(chosen);
    groups_destroy(&scan->by_first_list);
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
