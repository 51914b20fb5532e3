// Seeding, convergence and empty clusters. The heavy steps are in lloyd_cpu.c and lloyd_cl.c.
#include "indices/kmeans/lloyd.h"

#include <string.h>

typedef struct {
    const Frame *frame;
    const LloydSteps *steps;
    void *state;
    Matrix rows;
    Random random;
    ClusterTotals totals;
} Training;

// An empty cluster starts again from a random row. Returns whether the centroid moved.
static bool move_centroid(Training *training, size_t cluster, float *centroid) {
    const size_t dim = training->rows.dim, size = training->totals.sizes[cluster];
    const float *restart =
        size ? NULL
             : matrix_row(&training->rows, random_below(&training->random, training->rows.rows));
    bool moved = false;
    for (size_t d = 0; d < dim; d++) {
        const float value =
            restart ? restart[d] : (float)(training->totals.sums[cluster * dim + d] / (double)size);
        // A device's mean of values near the largest float can round past it.
        if (isfinite(value) && value != centroid[d]) {
            centroid[d] = value;
            moved = true;
        }
    }
    return moved;
}

static Status iterate(Training *training, Matrix *centroids, bool *moved, Error *error) {
    memset(training->totals.sums, 0, centroids->rows * centroids->dim * sizeof(double));
    memset(training->totals.sizes, 0, centroids->rows * sizeof(size_t));
    PointSet set;
    Status status = point_set_create(training->frame, centroids, NULL, &set, error);
    if (status == STATUS_OK)
        status = training->steps->accumulate(training->state, &set, &training->totals, error);
    point_set_destroy(&set);
    TRY(status);
    *moved = false;
    for (size_t cluster = 0; cluster < centroids->rows; cluster++)
        *moved |= move_centroid(training, cluster, matrix_row(centroids, cluster));
    return STATUS_OK;
}

Status lloyd_train(const Frame *frame, const Matrix *base, const LloydParams *params,
                   Matrix *centroids, Error *error) {
    Training training = {.frame = frame,
                         .steps = frame->device->opencl ? &lloyd_cl_steps : &lloyd_cpu_steps,
                         .rows = *base,
                         .random = random_stream(params->seed, "k-means", 0)};
    Matrix sample = {0};
    Status status;
    if (params->train_size < base->rows) {
        TRY_OR_DONE(matrix_sample(base, params->train_size, &training.random, &sample, error));
        training.rows = sample;
    }
    TRY_OR_DONE(
        matrix_sample(&training.rows, params->clusters, &training.random, centroids, error));
    TRY_OR_DONE(ALLOCATE(training.totals.sums, params->clusters * base->dim, error));
    TRY_OR_DONE(ALLOCATE(training.totals.sizes, params->clusters, error));
    TRY_OR_DONE(
        training.steps->open(frame, &training.rows, params->clusters, &training.state, error));
    bool moved = true;
    for (size_t iteration = 0; moved && iteration < params->max_iters; iteration++)
        TRY_OR_DONE(iterate(&training, centroids, &moved, error));
done:
    training.steps->close(training.state);
    free(training.totals.sums);
    free(training.totals.sizes);
    matrix_destroy(&sample);
    return status;
}
