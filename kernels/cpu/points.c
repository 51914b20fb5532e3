// Exact search on the CPU. The queries are dealt to the threads in batches, so that each result has
// one owner and needs no lock. A thread's Scanner compares its batch with all points, or with one
// list at a time for the queries that visit it.
#include "kernels/cpu/points.h"

#include "kernels/batch_sizes.h"
#include "kernels/cpu/scanner.h"

#include <omp.h>
#include <string.h>

Status cpu_points_find_scales(CpuPoints *points, Error *error) {
    return space_find_scales(points->space, &points->rows, points->scattered ? points->ids : NULL,
                             points->count, &points->scales, error);
}

void cpu_points_pack(const CpuPoints *points, const size_t places[PANEL_WIDTH],
                     const float scales[PANEL_WIDTH], const float *centre, float *buffer,
                     float *panel, float squared_norms[PANEL_WIDTH]) {
    const CpuKernels *kernels = points->kernels;
    const ElementType element = points->rows.element;
    const size_t dim = points->rows.dim;
    const void *rows[PANEL_WIDTH];
    for (size_t lane = 0; lane < PANEL_WIDTH; lane++)
        rows[lane] = vectors_address(&points->rows, cpu_points_row_number(points, places[lane]));
    if (element != ELEMENT_FLOAT32 && kernels->pack_narrow) {
        kernels->pack_narrow(rows, element, scales, centre, dim, panel, squared_norms);
        return;
    }
    const float *floats[PANEL_WIDTH];
    for (size_t lane = 0; lane < PANEL_WIDTH; lane++)
        floats[lane] = element == ELEMENT_FLOAT32
                           ? rows[lane]
                           : cpu_points_row(points, places[lane], buffer + lane * dim);
    kernels->pack(floats, scales, centre, dim, panel, squared_norms);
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
    return (Footprint){.host = points->count * ((points->rows.values ? row_bytes : 0) + per_point)};
}

typedef struct {
    const CpuPoints *points;
    const Matrix *queries;
    const Probes *probes; // or NULL, to scan every point
    bool guessed;
    Neighbours *found;
    Groups by_first_list; // with probes: the order in which queries are dealt into batches
    size_t batch_size;
} ScanJob;

// One thread's scratch.
typedef struct {
    Scanner scanner;
    int32_t *wanted;        // the list of each (query, rank) of a pass
    Groups queries_by_list; // the queries of each list
} ScanThread;

static size_t query_at(const ScanJob *job, size_t position) {
    return job->probes ? (size_t)job->by_first_list.members[position] : position;
}

// Each list is read once a pass.
static void scan_lists(const ScanJob *job, ScanThread *thread, size_t first, size_t count) {
    const Probes *probes = job->probes;
    for (size_t rank = 0; rank < probes->width; rank = probes_pass_end(probes, rank)) {
        probes_invert(probes, job->by_first_list.members + first, count, rank, thread->wanted,
                      &thread->queries_by_list);
        for (size_t list = 0; list < probes->lists->count; list++)
            scanner_scan_list(&thread->scanner, probes->lists->starts[list],
                              probes->lists->starts[list + 1],
                              group_members(&thread->queries_by_list, list),
                              group_size(&thread->queries_by_list, list));
    }
}

static void search_batch(const ScanJob *job, ScanThread *thread, size_t first) {
    const size_t count = min_size(job->batch_size, job->queries->rows - first);
    for (size_t slot = 0; slot < count; slot++) {
        const size_t query = query_at(job, first + slot);
        scanner_start(&thread->scanner, slot, matrix_row(job->queries, query));
        if (job->guessed)
            scanner_guess(&thread->scanner, slot, job->found->ids[query]);
    }
    if (job->probes)
        scan_lists(job, thread, first, count);
    else
        scanner_scan_all(&thread->scanner, count);
    for (size_t slot = 0; slot < count; slot++) {
        Neighbours row = neighbours_slice(job->found, query_at(job, first + slot), 1);
        scanner_finish(&thread->scanner, slot, &row);
    }
}

static Status thread_create(const ScanJob *job, ScanThread *thread, Error *error) {
    TRY(scanner_create(job->points, job->batch_size, job->found->k, (ScoreObserver){0},
                       &thread->scanner, error));
    if (!job->probes)
        return STATUS_OK;
    const size_t visits = job->batch_size * job->probes->width;
    TRY(ALLOCATE(thread->wanted, visits, error));
    return groups_create(job->probes->lists->count, visits, &thread->queries_by_list, error);
}

static void thread_destroy(ScanThread *thread) {
    scanner_destroy(&thread->scanner);
    free(thread->wanted);
    groups_destroy(&thread->queries_by_list);
}

// Whole tiles, and the same number of batches for every thread.
static size_t choose_batch_size(const ScanJob *job, size_t threads) {
    const size_t visit_bytes = job->probes ? 2 * job->probes->width * sizeof(int32_t) : 0;
    const size_t listed_bytes =
        job->found->k * sizeof(Candidate) +
        shortlist_capacity(job->found->k) * (sizeof(float) + sizeof(uint32_t));
    size_t most = divide_up(min_size(CPU_BATCH_BYTES, ALL_CPU_BATCHES_BYTES / threads),
                            job->queries->dim * sizeof(float) + listed_bytes + visit_bytes);
    if (!job->probes)
        most = min_size(
            most, clamp_size(FLAT_LISTED_BYTES / listed_bytes, LEAST_FLAT_BATCH, MOST_FLAT_BATCH));
    return round_up(even_part(divide_up(job->queries->rows, threads), most), TILE_QUERIES);
}

static Status run(ScanJob *job, Error *error) {
    if (job->queries->rows == 0)
        return STATUS_OK;
    job->batch_size = choose_batch_size(job, (size_t)omp_get_max_threads());
    const size_t batches = divide_up(job->queries->rows, job->batch_size);
    const size_t threads = min_size(batches, (size_t)omp_get_max_threads());
    ScanThread *per_thread = NULL;
    TRY(ALLOCATE_ALIGNED(per_thread, threads, error));
    memset(per_thread, 0, threads * sizeof *per_thread);
    Status status = STATUS_OK;
    for (size_t i = 0; i < threads; i++)
        TRY_OR_DONE(thread_create(job, &per_thread[i], error));
    if (job->probes)
        TRY_OR_DONE(
            probes_order_queries(job->probes, job->queries->rows, &job->by_first_list, error));
#pragma omp parallel for schedule(dynamic) num_threads(threads)
    for (size_t batch = 0; batch < batches; batch++)
        search_batch(job, &per_thread[omp_get_thread_num()], batch * job->batch_size);
done:
    for (size_t i = 0; i < threads; i++)
        thread_destroy(&per_thread[i]);
    free(per_thread);
    groups_destroy(&job->by_first_list);
    return status;
}

Status cpu_points_search(const CpuPoints *points, const Matrix *queries, const Probes *probes,
                         Neighbours *found, Error *error) {
    return run(&(ScanJob){.points = points, .queries = queries, .probes = probes, .found = found},
               error);
}

Status cpu_points_improve(const CpuPoints *points, const Matrix *queries, Neighbours *found,
                          Error *error) {
    return run(&(ScanJob){.points = points, .queries = queries, .guessed = true, .found = found},
               error);
}
