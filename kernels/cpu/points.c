// Threads share the queries, in batches: each query's result has one owner and needs no lock.
#include "kernels/cpu/points.h"

#include "kernels/batch_sizes.h"
#include "kernels/cpu/scanner.h"

#include <omp.h>
#include <string.h>

Status cpu_points_find_scales(CpuPoints *points, Error *error) {
    return space_find_scales(points->space, &points->rows, points->scattered ? points->ids : NULL,
                             points->count, &points->scales, error);
}

void cpu_points_destroy(CpuPoints *points) {
    vectors_destroy(&points->rows);
    free(points->scales);
    *points = (CpuPoints){0};
}

Footprint cpu_points_footprint(const CpuPoints *points) {
    const size_t per_point =
        (points->ids ? sizeof *points->ids : 0) + (points->scales ? sizeof *points->scales : 0);
    const size_t row_bytes = points->rows.dim * element_bytes(points->rows.element);
    return (Footprint){.host = points->count * (row_bytes + per_point)};
}

typedef struct {
    const CpuPoints *points;
    const Matrix *queries;
    const Probes *probes; // or NULL, to scan every point
    bool guessed;
    Neighbours *found;
    Groups by_first_list; // with probes: the order in which queries are dealt into batches
    size_t batch_size;
} Search;

// One thread's scratch.
typedef struct {
    Scanner scanner;
    int32_t *wanted; // the list of each (query, rank) of a pass
    Groups visitors; // the queries of each list
} Worker;

static size_t query_at(const Search *search, size_t position) {
    return search->probes ? (size_t)search->by_first_list.members[position] : position;
}

// Inverts query -> lists into list -> queries, so that each list is read once a pass.
static void scan_lists(const Search *search, Worker *worker, size_t first, size_t count) {
    const Probes *probes = search->probes;
    for (size_t rank = 0, end; rank < probes->width; rank = end) {
        end = probes_pass_end(probes, rank);
        const uint32_t ranks = (uint32_t)(end - rank);
        for (size_t slot = 0; slot < count; slot++) {
            const int32_t *visited =
                probes->visited + query_at(search, first + slot) * probes->width;
            for (size_t i = 0; i < ranks; i++)
                worker->wanted[slot * ranks + i] = visited[rank + i];
        }
        groups_fill(&worker->visitors, worker->wanted, count * ranks);
        for (size_t i = 0; i < count * ranks; i++)
            worker->visitors.members[i] /= (int32_t)ranks;
        for (size_t list = 0; list < probes->lists->count; list++)
            scanner_scan_list(
                &worker->scanner, probes->lists->starts[list], probes->lists->starts[list + 1],
                group_members(&worker->visitors, list), group_size(&worker->visitors, list));
    }
}

static void search_batch(const Search *search, Worker *worker, size_t first) {
    const size_t count = min_size(search->batch_size, search->queries->rows - first);
    for (size_t slot = 0; slot < count; slot++) {
        const size_t query = query_at(search, first + slot);
        scanner_start(&worker->scanner, slot, matrix_row(search->queries, query));
        if (search->guessed)
            scanner_guess(&worker->scanner, slot, search->found->ids[query]);
    }
    if (search->probes)
        scan_lists(search, worker, first, count);
    else
        scanner_scan_all(&worker->scanner, count);
    for (size_t slot = 0; slot < count; slot++) {
        Neighbours row = neighbours_slice(search->found, query_at(search, first + slot), 1);
        scanner_finish(&worker->scanner, slot, &row);
    }
}

static Status worker_create(const Search *search, Worker *worker, Error *error) {
    TRY(scanner_create(search->points, search->batch_size, search->found->k, (ScoreObserver){0},
                       &worker->scanner, error));
    if (!search->probes)
        return STATUS_OK;
    const size_t visits = search->batch_size * search->probes->width;
    TRY(ALLOCATE(worker->wanted, visits, error));
    return groups_create(search->probes->lists->count, visits, &worker->visitors, error);
}

static void worker_destroy(Worker *worker) {
    scanner_destroy(&worker->scanner);
    free(worker->wanted);
    groups_destroy(&worker->visitors);
}

// Queries that start in one list mostly visit the same others, so they belong in one batch.
static Status order_by_first_list(Search *search, Error *error) {
    const size_t count = search->queries->rows;
    TRY(groups_create(search->probes->lists->count, count, &search->by_first_list, error));
    int32_t *first_lists = NULL;
    TRY(ALLOCATE(first_lists, count, error));
    for (size_t query = 0; query < count; query++)
        first_lists[query] = search->probes->visited[query * search->probes->width];
    groups_fill(&search->by_first_list, first_lists, count);
    free(first_lists);
    return STATUS_OK;
}

// Whole tiles, and the same number of batches for every thread.
static size_t choose_batch_size(const Search *search, size_t threads) {
    const size_t visit_bytes = search->probes ? 2 * search->probes->width * sizeof(int32_t) : 0;
    const size_t listed_bytes =
        search->found->k * sizeof(Candidate) +
        shortlist_capacity(search->found->k) * (sizeof(float) + sizeof(uint32_t));
    size_t most = divide_up(min_size(CPU_BATCH_BYTES, ALL_CPU_BATCHES_BYTES / threads),
                            search->queries->dim * sizeof(float) + listed_bytes + visit_bytes);
    if (!search->probes)
        most = min_size(
            most, clamp_size(FLAT_LISTED_BYTES / listed_bytes, LEAST_FLAT_BATCH, MOST_FLAT_BATCH));
    return round_up(even_part(divide_up(search->queries->rows, threads), most), TILE_QUERIES);
}

static Status run(Search *search, Error *error) {
    if (search->queries->rows == 0)
        return STATUS_OK;
    search->batch_size = choose_batch_size(search, (size_t)omp_get_max_threads());
    const size_t batches = divide_up(search->queries->rows, search->batch_size);
    const size_t threads = min_size(batches, (size_t)omp_get_max_threads());
    Worker *workers = NULL;
    TRY(ALLOCATE_ALIGNED(workers, threads, error));
    memset(workers, 0, threads * sizeof *workers);
    Status status = STATUS_OK;
    for (size_t i = 0; i < threads; i++)
        TRY_OR_DONE(worker_create(search, &workers[i], error));
    if (search->probes)
        TRY_OR_DONE(order_by_first_list(search, error));
#pragma omp parallel for schedule(dynamic) num_threads(threads)
    for (size_t batch = 0; batch < batches; batch++)
        search_batch(search, &workers[omp_get_thread_num()], batch * search->batch_size);
done:
    for (size_t i = 0; i < threads; i++)
        worker_destroy(&workers[i]);
    free(workers);
    groups_destroy(&search->by_first_list);
    return status;
}

Status cpu_points_search(const CpuPoints *points, const Matrix *queries, const Probes *probes,
                         Neighbours *found, Error *error) {
    return run(&(Search){.points = points, .queries = queries, .probes = probes, .found = found},
               error);
}

Status cpu_points_improve(const CpuPoints *points, const Matrix *queries, Neighbours *found,
                          Error *error) {
    return run(&(Search){.points = points, .queries = queries, .guessed = true, .found = found},
               error);
}
