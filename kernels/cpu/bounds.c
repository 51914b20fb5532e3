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
    DIMS_PER_MEMBER = 8, // a group may have one member for every this many dimensions
    UNIT_SAMPLE = 31,
};

size_t cpu_bounds_group_size(size_t rows, size_t dim, size_t centroids, size_t bytes) {
    const size_t groups = bytes / (rows * sizeof(int16_t));
    const size_t size = groups ? divide_up(centroids, groups) : 0;
    return size * DIMS_PER_MEMBER <= dim ? size : 0;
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
static void renew_block(void *context, const PreparedQuery *prepared, const float *scores) {
    const BoundsThread *thread = context;
    const Scanner *scanner = &thread->scanner;
    const BoundsPass pass = *thread->pass;
    const size_t size = pass.bounds->group_size, first = scanner->block_first,
                 count = scanner->block_end - first;
    const float bias = prepared->bias;
    int16_t each[MAX_BLOCK_PANELS * PANEL_WIDTH];
    for (size_t i = 0; i < count; i++)
        each[i] = units_below(&pass, distance_below(&pass, 2 * (scores[i] + bias)));
    int16_t *lower =
        pass.bounds->lowers + thread->scanned[prepared->slot] * pass.bounds->groups + first / size;
    for (size_t i = 0, member = first % size; i < count; lower++, member = 0) {
        int16_t least = member ? *lower : (int16_t)FAR; // the group began in the last block
        for (; member < size && i < count; member++, i++)
            least = least_of(least, each[i]);
        *lower = least;
    }
}

static void assign_batch(BoundsThread *thread, size_t first, size_t end) {
    const BoundsPass *pass = thread->pass;
    Scanner *scanner = &thread->scanner;
    size_t count = 0;
    for (size_t row = first; row < end; row++) {
        if (pass->moves && elkan_label_row(thread, row))
            continue;
        scanner_start(scanner, count, matrix_row(&pass->bounds->rows, row));
        if (pass->moves)
            scanner_guess(scanner, count, pass->labels[row]);
        thread->scanned[count++] = row;
    }
    scanner_scan_all(scanner, count);
    thread->evaluations += count * pass->centroids->rows.rows;
    for (size_t slot = 0; slot < count; slot++) {
        const Candidate nearest = *scanner_rank_remaining(scanner, slot);
        pass->labels[thread->scanned[slot]] = (int32_t)nearest.id;
        pass->bounds->uppers[thread->scanned[slot]] = distance_above(pass, (float)nearest.distance);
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

static void measure_centroids(const BoundsPass *pass) {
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

static Status thread_create(const BoundsPass *pass, size_t batch, BoundsThread *thread,
                            Error *error) {
    const Vectors *centroids = &pass->centroids->rows;
    thread->pass = pass;
    TRY(scanner_create(pass->centroids, batch, 1, (ScoreObserver){renew_block, thread},
                       &thread->scanner, error));
    TRY(ALLOCATE(thread->scanned, batch, error));
    TRY(ALLOCATE(thread->scaled, centroids->dim, error));
    TRY(ALLOCATE(thread->candidates, centroids->rows + pass->bounds->group_size, error));
    return ALLOCATE(thread->distances, centroids->rows + PAIR_ROWS, error);
}

static void thread_destroy(BoundsThread *thread) {
    scanner_destroy(&thread->scanner);
    free(thread->scanned);
    free(thread->scaled);
    free(thread->candidates);
    free(thread->distances);
}

Status cpu_bounds_assign(CpuBounds *bounds, const CpuPoints *centroids, const float *moves,
                         int32_t *labels, uint64_t *evaluations, Error *error) {
    const Space *space = centroids->space;
    if (!moves)
        bounds->unit = choose_unit(centroids);
    BoundsPass pass = {bounds, centroids, moves, .per_unit = 1 / bounds->unit,
                       .relative = space->slack};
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
    BoundsThread *per_thread = NULL;
    TRY(ALLOCATE_ALIGNED(per_thread, threads, error));
    memset(per_thread, 0, threads * sizeof *per_thread);
    Status status = STATUS_OK;
    for (size_t i = 0; i < threads; i++)
        TRY_OR_DONE(thread_create(&pass, batch, &per_thread[i], error));
#pragma omp parallel for schedule(dynamic) num_threads(threads)
    for (size_t first = 0; first < rows; first += batch)
        assign_batch(&per_thread[omp_get_thread_num()], first, min_size(first + batch, rows));
done:
    for (size_t i = 0; i < threads; i++) {
        *evaluations += per_thread[i].evaluations;
        thread_destroy(&per_thread[i]);
    }
    free(per_thread);
    return status;
}
