#include "kernels/cpu/bounds.h"

#include "base/memory.h"
#include "base/sort.h"

#include <omp.h>
#include <string.h>

#define BATCH_BYTES (4 * MIB)

enum {
    FAR = INT16_MAX,
    MOST_BATCH = 1024,
    DIMS_A_MEMBER = 8, // a group may have one member for each so many dimensions
    TILE_ADVANTAGE = 3, // a pair costs so much more on its own than in a tile
    UNIT_SAMPLE = 31,
};

typedef struct {
    CpuBounds *bounds;
    const CpuPoints *centroids;
    const float *moves;
    int32_t *labels;
    float per_unit;
    float relative, absolute; // cover the rounding of a distance in float32
} Pass;

// One thread's scratch.
typedef struct {
    Scanner scanner;
    const Pass *pass;
    size_t *scanned; // the row in each slot
    float *scaled;   // a row, under cosine
    int32_t *doubted;
    float *distances; // squared, to those
    uint64_t evaluations;
} Worker;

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

// ---- From a squared distance to bounds on the distance. One that is not finite bounds nothing.

static inline float below(const Pass *pass, float squared) {
    const float root = sqrtf(squared > 0 && squared <= FLT_MAX ? squared : 0);
    return root * (1 - pass->relative) - pass->absolute;
}

static inline float above(const Pass *pass, float squared) {
    return squared <= FLT_MAX ? sqrtf(squared) * (1 + pass->relative) + pass->absolute : INFINITY;
}

static inline int16_t units_below(const Pass *pass, float distance) {
    const float units = distance * pass->per_unit, positive = units > 0 ? units : 0;
    return (int16_t)(positive < FAR ? positive : FAR);
}

static inline int16_t units_above(const Pass *pass, float distance) {
    const float units = distance * pass->per_unit * (1 + 2 * FLT_EPSILON);
    return (int16_t)(units < FAR - 1 ? units + 1 : FAR);
}

// A factor that float32 cannot hold, or a zero vector's, leaves every distance to float64.
static float factor_of(double scale) {
    return isnormal((float)scale) ? (float)scale : NAN;
}

static inline int16_t least_of(int16_t a, int16_t b) {
    return (int16_t)(a < b ? a : b);
}

// ---- A row with few centroids in doubt.

// Returns the least of them.
static int16_t lower_bounds(int16_t *restrict lowers, const int16_t *restrict drifts,
                            size_t groups) {
    int16_t least = FAR;
    for (size_t group = 0; group < groups; group++) {
        lowers[group] = (int16_t)(lowers[group] - least_of(lowers[group], drifts[group]));
        least = least_of(least, lowers[group]);
    }
    return least;
}

// Lists the members of the groups whose bounds are within `reach`, and counts them.
static size_t list_doubted(const Pass *pass, const int16_t *lowers, int16_t reach,
                           int32_t *doubted) {
    const size_t size = pass->bounds->group_size, groups = pass->bounds->groups;
    size_t count = 0;
    for (size_t group = 0; group < groups; group++) {
        if (lowers[group] > reach)
            continue;
        const size_t end = min_size((group + 1) * size, pass->centroids->rows.rows);
        for (size_t member = group * size; member < end; member++)
            doubted[count++] = (int32_t)member;
    }
    return count;
}

// The place of the nearest. Those that float32 cannot tell apart are ranked as a scan ranks them.
static size_t choose_nearest(const Worker *worker, size_t count, const float *row, double scale) {
    const Pass *pass = worker->pass;
    float least = INFINITY;
    for (size_t i = 0; i < count; i++)
        least = worker->distances[i] < least ? worker->distances[i] : least;
    const float reach = above(pass, least);
    size_t nearest = 0, close = 0;
    for (size_t i = 0; i < count; i++) {
        if (below(pass, worker->distances[i]) <= reach) {
            nearest = i;
            close++;
        }
    }
    double best = INFINITY;
    for (size_t i = 0; close > 1 && i < count; i++) {
        if (below(pass, worker->distances[i]) > reach)
            continue;
        const double distance = cpu_points_distance(pass->centroids, worker->doubted[i], row, scale);
        if (distance < best) {
            best = distance;
            nearest = i;
        }
    }
    return nearest;
}

static void renew_doubted(const Worker *worker, size_t count, size_t nearest, int16_t *lowers) {
    const Pass *pass = worker->pass;
    const uint32_t size = (uint32_t)pass->bounds->group_size;
    for (size_t first = 0; first < count; first += size) {
        int16_t least = FAR;
        for (size_t i = first; i < min_size(first + size, count); i++)
            if (i != nearest)
                least = least_of(least, units_below(pass, below(pass, worker->distances[i])));
        lowers[(uint32_t)worker->doubted[first] / size] = least;
    }
}

static const float *scale_row(Worker *worker, const float *row, double scale) {
    const float factor = factor_of(scale);
    if (factor == 1)
        return row;
    for (size_t d = 0; d < worker->pass->bounds->rows.dim; d++)
        worker->scaled[d] = row[d] * factor;
    return worker->scaled;
}

// False if the row is left for a scan.
static bool settle(Worker *worker, size_t row) {
    const Pass *pass = worker->pass;
    const CpuBounds *bounds = pass->bounds;
    const CpuPoints *centroids = pass->centroids;
    int16_t *lowers = bounds->lowers + row * bounds->groups;
    int32_t *label = &pass->labels[row];
    float *upper = &bounds->uppers[row];
    *upper = (*upper + pass->moves[*label]) * (1 + 2 * FLT_EPSILON);
    const int16_t least = lower_bounds(lowers, bounds->drifts, bounds->groups);
    if (least > units_above(pass, *upper))
        return true;

    const float *vector = matrix_row(&bounds->rows, row);
    const double scale = space_scale(centroids->space, vector);
    const float *scaled = scale_row(worker, vector, scale);
    const ScaledRows rows = {centroids->rows.values, bounds->factors, centroids->rows.dim, 1};
    centroids->kernels->distances_to(scaled, &rows, label, 1, worker->distances);
    worker->evaluations++;
    *upper = above(pass, worker->distances[0]);
    if (least > units_above(pass, *upper))
        return true;

    lowers[(size_t)*label / bounds->group_size] = 0; // so that its own centroid is listed
    const size_t count = list_doubted(pass, lowers, units_above(pass, *upper), worker->doubted);
    if (count * TILE_ADVANTAGE > round_up(centroids->rows.rows, PANEL_WIDTH))
        return false;
    centroids->kernels->distances_to(scaled, &rows, worker->doubted, count, worker->distances);
    worker->evaluations += count;
    const size_t nearest = choose_nearest(worker, count, vector, scale);
    renew_doubted(worker, count, nearest, lowers);
    *label = worker->doubted[nearest];
    *upper = above(pass, worker->distances[nearest]);
    return true;
}

// ---- A row that is scanned.

// A score and the query's bias add up to no more than half the squared distance: kernels/space.h.
static void renew_block(void *context, size_t slot, const float *scores) {
    const Worker *worker = context;
    const Scanner *scanner = &worker->scanner;
    const Pass pass = *worker->pass;
    const size_t size = pass.bounds->group_size, first = scanner->block_first,
                 count = scanner->block_end - first;
    const float bias = scanner->queries[slot].bias;
    int16_t each[MAX_BLOCK_PANELS * PANEL_WIDTH];
    for (size_t i = 0; i < count; i++)
        each[i] = units_below(&pass, below(&pass, 2 * (scores[i] + bias)));
    int16_t *lower = pass.bounds->lowers + worker->scanned[slot] * pass.bounds->groups + first / size;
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
        if (pass->moves && settle(worker, row))
            continue;
        scanner_start(scanner, count, matrix_row(&pass->bounds->rows, row));
        if (pass->moves)
            scanner_offer(scanner, count, pass->labels[row]);
        worker->scanned[count++] = row;
    }
    scanner_scan(scanner, 0, pass->centroids->rows.rows, NULL, count);
    worker->evaluations += count * pass->centroids->rows.rows;
    for (size_t slot = 0; slot < count; slot++) {
        pass->labels[worker->scanned[slot]] = (int32_t)scanner->best[slot].id;
        pass->bounds->uppers[worker->scanned[slot]] =
            above(pass, (float)scanner->best[slot].distance);
    }
}

// ---- A pass.

// Bounds top out at twice the usual distance between centroids. Any unit gives the same labels.
static float choose_unit(const CpuPoints *centroids) {
    const Matrix *rows = &centroids->rows;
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
    const Matrix *centroids = &pass->centroids->rows;
    worker->pass = pass;
    TRY(scanner_create(pass->centroids, batch, 1, &worker->scanner, error));
    worker->scanner.witness = (Witness){renew_block, worker};
    TRY(ALLOCATE(worker->scanned, batch, error));
    TRY(ALLOCATE(worker->scaled, centroids->dim, error));
    TRY(ALLOCATE(worker->doubted, centroids->rows, error));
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
    const size_t most = min_size(MOST_BATCH, BATCH_BYTES / (space->dim * sizeof(float)));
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
