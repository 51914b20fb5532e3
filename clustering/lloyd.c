// Lloyd's algorithm, the standard k-means. Each iteration assigns every row to its nearest
// centroid, and then moves every centroid to the mean of its rows. A centroid with no rows restarts
// at a random row. It stops when the centroids' squared moves add up to no more than the tolerance
// times the data's variance. The result is a local minimum of the inertia, which depends on the
// seeding.
//
// This file moves the centroids and decides when to stop. Assigning and summing the rows, which is
// nearly all the work, is in lloyd_cpu.c and lloyd_cl.c.
#include "clustering/lloyd.h"

#include "base/scratch.h"
#include "clustering/elkan_cl.h"
#include "clustering/totals_cl.h"

#include <string.h>

enum { VARIANCE_SAMPLE = 1024 };

typedef struct {
    const Frame *frame;
    const Matrix *rows;
    Random *random;
    Clustering *clustering;
    const LloydSteps *steps;
    void *state;
    ClusterTotals totals;
    float *moves; // how far each centroid moved
    Scratch next; // each thread's new centroid
    bool assigned;
} Training;

Status lloyd_variance(const Space *space, const Matrix *rows, double *variance, Error *error) {
    const size_t count = min_size(rows->rows, VARIANCE_SAMPLE);
    double *sums = NULL, squares = 0;
    TRY(ALLOCATE(sums, rows->dim, error));
    for (size_t i = 0; i < count; i++) {
        const float *row = matrix_row(rows, part_start(i, count, rows->rows));
        const double scale = space_scale(space, row);
#pragma omp simd reduction(+ : squares)
        for (size_t d = 0; d < rows->dim; d++) {
            const double value = row[d] * scale - space->centre[d];
            sums[d] += value;
            squares += value * value;
        }
    }
    for (size_t d = 0; d < rows->dim; d++)
        squares -= sums[d] * sums[d] / (double)count;
    free(sums);
    *variance = fmax(0, squares) / (double)(count * rows->dim);
    return STATUS_OK;
}

// Moves a centroid to the row `restart`, or if that is NULL to its cluster's mean. Returns the
// distance moved, rounded up.
static float move_centroid(const Training *training, size_t cluster, const float *restart) {
    const Matrix *rows = training->rows;
    const size_t size = training->totals.sizes[cluster];
    const double *sums = training->totals.sums + cluster * rows->dim;
    float *centroid = matrix_row(&training->clustering->centroids, cluster),
          *next = scratch_rows(&training->next);
    bool moved = false;
    for (size_t d = 0; d < rows->dim; d++) {
        const float value = restart ? restart[d] : (float)(sums[d] / (double)size);
        // A mean of values near the largest float can round past it.
        next[d] = isfinite(value) ? value : centroid[d];
        moved |= next[d] != centroid[d];
    }
    if (!moved)
        return 0;
    const Frame *frame = training->frame;
    const double move = sqrt(cpu_distance(&frame->device->cpu, &frame->space, centroid, next));
    memcpy(centroid, next, rows->dim * sizeof *next);
    return nextafterf((float)move, INFINITY);
}

// Moves all centroids, and returns the sum of their squared moves. Empty clusters draw their rows
// in order, so the thread count never changes the result.
static double move_centroids(Training *training) {
    const Matrix *centroids = &training->clustering->centroids, *rows = training->rows;
    const size_t *sizes = training->totals.sizes;
    float *moves = training->moves;
#pragma omp parallel for if (matrix_bytes(centroids) > MIB / 2)
    for (size_t cluster = 0; cluster < centroids->rows; cluster++)
        if (sizes[cluster] > 0)
            moves[cluster] = move_centroid(training, cluster, NULL);
    double shift = 0;
    for (size_t cluster = 0; cluster < centroids->rows; cluster++) {
        if (sizes[cluster] == 0)
            moves[cluster] = move_centroid(
                training, cluster, matrix_row(rows, random_below(training->random, rows->rows)));
        shift += (double)moves[cluster] * moves[cluster];
    }
    return shift;
}

static Status assign(Training *training, LloydPass pass, Error *error) {
    pass.centroids = &training->clustering->centroids;
    pass.moves = training->assigned ? training->moves : NULL;
    pass.evaluations = &training->clustering->evaluations;
    training->assigned = true;
    return training->steps->assign(training->state, &pass, error);
}

Status lloyd_run_placed(const PlacedRows *placed, const FitParams *params, Random *random,
                        Clustering *clustering, Error *error) {
    const Frame *frame = placed->frame;
    const Matrix *rows = placed->rows;
    const size_t clusters = clustering->centroids.rows;
    Training training = {frame, rows, random, clustering,
                         .steps = frame->device->opencl ? &lloyd_cl_steps : &lloyd_cpu_steps};
    double variance = 0;
    if (params->tolerance > 0)
        TRY(lloyd_variance(&frame->space, rows, &variance, error));
    Status status;
    TRY_OR_DONE(ALLOCATE(training.totals.sums, clusters * rows->dim, error));
    TRY_OR_DONE(ALLOCATE(training.totals.sizes, clusters, error));
    TRY_OR_DONE(ALLOCATE(training.moves, clusters, error));
    TRY_OR_DONE(scratch_create_rows(1, rows->dim, &training.next, error));
    TRY_OR_DONE(training.steps->open(placed, clusters, params->bounds, &training.state, error));
    clustering->converged = false;
    for (size_t i = 0; i < params->max_iters && !clustering->converged; i++) {
        TRY_OR_DONE(assign(&training, (LloydPass){.totals = &training.totals}, error));
        clustering->converged = move_centroids(&training) <= params->tolerance * variance;
        clustering->iterations++;
    }
    if (clustering->labels)
        TRY_OR_DONE(assign(&training, (LloydPass){.labels = clustering->labels}, error));
done:
    training.steps->close(training.state);
    free(training.totals.sums);
    free(training.totals.sizes);
    free(training.moves);
    free(training.next.bytes);
    return status;
}

// OpenCL keeps the rows as a batch of queries, with a bound for each cluster.
size_t training_memory(const ScanSetup *setup, size_t rows, size_t clusters) {
    const size_t scan = scan_memory(setup, rows, 1, 0);
    if (!setup->opencl)
        return lloyd_memory(rows, setup->dim, clusters, BOUNDS_AUTO) + scan;
    const size_t bounds =
        cl_elkan_row_bytes(&(Space){.metric = setup->metric, .dim = setup->dim}, clusters);
    return lloyd_memory(rows, setup->dim, clusters, BOUNDS_NONE) + scan +
           vector_store_memory(setup, clusters, ELEMENT_FLOAT32, &(StoreParams){0}, false) +
           max_size(setup->devices, 1) * cl_totals_memory(clusters, setup->dim) +
           min_size(rows * (bounds + CL_CHANGES_ROW_BYTES), setup->host_room / 4);
}
