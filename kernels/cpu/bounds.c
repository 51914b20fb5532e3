#include "kernels/cpu/bounds_pass.h"

#include "base/memory.h"
#include "base/sort.h"

#include <omp.h>
#include <string.h>

// The centred rows of one thread, and of all together.
#define BATCH_BYTES (4 * MIB)
#define ALL_BATCHES_BYTES (32 * MIB)

enum {
    MOST_BATCH = 1024,
    DIMS_A_MEMBER = 8, // a group may have one member for each so many dimensions
    UNIT_SAMPLE = 31,
};

size_t cpu_bounds_group_size(size_t rows, size_t dim, size_t centroids, size_t bytes) {
    const size_t groups = bytes / (rows * sizeof(int16_t));
    const size_t size = groups ? divide_up(centroids, groups) : 0;
    return size * DIMS_A_MEMBER <= dim ? size : 0;
}

Status cpu_bounds_create(const Matrix *rows, size_t centroids, size_t group_size, CpuBounds *bounds,
                         Error *error) {
    *bounds = (CpuBounds){*rows, group_size, divide_up(centroids, group_size), .unit = 1};
    TRY(ALLOCATE_ALIGNED(bounds->lowers, rows->rows * bounds->groups, error));
    TRY(ALLOCATE(bounds->uppers, rows->rows, error));
    TRY(ALLOCATE(bounds->drifts, bounds->groups, error));
    return ALLOCATE(bounds->factors, centroids, error);
}

void cpu_bounds_destroy(CpuBounds *bounds) {
    free(bounds->lowers);
    free(bounds->uppers);
    free(bounds->drifts);
    free(bounds->factors);
    *bounds = (CpuBounds){0};
}

// A score and the query's bias add up to no more than half the squared distance: kernels/space.h.
static void renew_block(void *context, const Visitor *visitor, const float *scores) {
    const Worker *worker = context;
    const Scanner *scanner = &worker->scanner;
    const Pass pass = *worker->pass;
    const size_t size = pass.bounds->group_size, first = scanner->block_first,
                 count = scanner->block_end - first;
    const float bias = visitor->bias;
    int16_t each[MAX_BLOCK_PANELS * PANEL_WIDTH];
    for (size_t i = 0; i < count; i++)
        each[i] = units_below(&pass, below(&pass, 2 * (scores[i] + bias)));
    int16_t *lower =
        pass.bounds->lowers + worker->scanned[visitor->slot] * pass.bounds->groups + first / size;
    for (size_t i = 0, member = first % size; i < count; lower++, member = 0) {
        int16_t least = member ? *lower : (int16_t)FAR; // the group began in the last block
        for (; member < size && i < count; member++, i++)
            least = least_of(least, each[i]);
        *lower = least;
    }
}

static void assign_batch(Worker *worker, size_t first, size_t end) {
    const Pass *pass = worker->pass;
    Scanner *scanner = &worker->scanner;
    size_t count = 0;
    for (size_t row = first; row < end; row++) {
        if (pass->moves && doubts_settle(worker, row))
            continue;
        scanner_start(scanner, count, matrix_row(&pass->bounds->rows, row));
        if (pass->moves)
            scanner_guess(scanner, count, pass->labels[row]);
        worker->scanned[count++] = row;
    }
    scanner_scan_all(scanner, count);
    worker->evaluations += count * pass->centroids->rows.rows;
    for (size_t slot = 0; slot < count; slot++) {
        const Candidate nearest = *scanner_settle(scanner, slot);
        pass->labels[worker->scanned[slot]] = (int32_t)nearest.id;
        pass->bounds->uppers[worker->scanned[slot]] = above(pass, (float)nearest.distance);
    }
}

// Bounds top out at twice the usual distance between centroids. Any unit gives the same labels.
static float choose_unit(const CpuPoints *centroids) {
    const Matrix floats = vectors_matrix(&centroids->rows), *rows = &floats;
    const size_t count = min_size(rows->rows, UNIT_SAMPLE);
    double squares[UNIT_SAMPLE] = {0};
    for (size_t i = 0; i < count; i++)
        squares[i] = cpu_distance(centroids->kernels, centroids->space, matrix_row(rows, i),
                                  matrix_row(rows, (i + divide_up(rows->rows, 2)) % rows->rows));
    sort_doubles(squares, count);
    return (float)fmin(fmax(2 * sqrt(squares[count / 2]) / FAR, 1e-30), 1e30);
}

static void measure_centroids(const Pass *pass) {
    const CpuBounds *bounds = pass->bounds;
    for (size_t i = 0; i < pass->centroids->rows.rows; i++) {
        int16_t *drift = &bounds->drifts[i / bounds->group_size];
        if (i % bounds->group_size == 0)
            *drift = 0;
        if (pass->moves[i] > 0 && units_above(pass, pass->moves[i]) > *drift)
            *drift = units_above(pass, pass->moves[i]);
        bounds->factors[i] = pass->centroids->scales ? factor_of(pass->centroids->scales[i]) : 1;
    }
}

static Status worker_create(const Pass *pass, size_t batch, Worker *worker, Error *error) {
    const Vectors *centroids = &pass->centroids->rows;
    worker->pass = pass;
    TRY(scanner_create(pass->centroids, batch, 1, (ScoreObserver){renew_block, worker},
                       &worker->scanner, error));
    TRY(ALLOCATE(worker->scanned, batch, error));
    TRY(ALLOCATE(worker->scaled, centroids->dim, error));
    TRY(ALLOCATE(worker->doubted, centroids->rows + pass->bounds->group_size, error));
    return ALLOCATE(worker->distances, centroids->rows + PAIR_ROWS, error);
}

static void worker_destroy(Worker *worker) {
    scanner_destroy(&worker->scanner);
    free(worker->scanned);
    free(worker->scaled);
    free(worker->doubted);
    free(worker->distances);
}

Status cpu_bounds_assign(CpuBounds *bounds, const CpuPoints *centroids, const float *moves,
                         int32_t *labels, uint64_t *evaluations, Error *error) {
    const Space *space = centroids->space;
    if (!moves)
        bounds->unit = choose_unit(centroids);
    Pass pass = {bounds, centroids, moves, .per_unit = 1 / bounds->unit, .relative = space->slack};
    pass.labels = labels;
    pass.absolute =
        space->metric == METRIC_COSINE ? 8 * FLT_EPSILON : sqrtf(16 * FLT_MIN * (float)space->dim);
    if (moves)
        measure_centroids(&pass);

    const size_t rows = bounds->rows.rows, most_threads = (size_t)omp_get_max_threads();
    const size_t bytes = min_size(BATCH_BYTES, ALL_BATCHES_BYTES / most_threads);
    const size_t most = clamp_size(bytes / (space->dim * sizeof(float)), 1, MOST_BATCH);
    const size_t batch = round_up(even_part(divide_up(rows, most_threads), most), TILE_QUERIES);
    const size_t threads = min_size(most_threads, divide_up(rows, batch));
    Worker *workers = NULL;
    TRY(ALLOCATE_ALIGNED(workers, threads, error));
    memset(workers, 0, threads * sizeof *workers);
    Status status = STATUS_OK;
    for (size_t i = 0; i < threads; i++)
        TRY_OR_DONE(worker_create(&pass, batch, &workers[i], error));
#pragma omp parallel for schedule(dynamic) num_threads(threads)
    for (size_t first = 0; first < rows; first += batch)
        assign_batch(&workers[omp_get_thread_num()], first, min_size(first + batch, rows));
done:
    for (size_t i = 0; i < threads; i++) {
        *evaluations += workers[i].evaluations;
        worker_destroy(&workers[i]);
    }
    free(workers);
    return status;
}
