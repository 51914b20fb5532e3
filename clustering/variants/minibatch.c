// Mini-batch k-means (Sculley, "Web-Scale K-Means Clustering", 2010). Each iteration labels a small
// random batch of rows, and moves each centroid to the mean of all the rows that it has ever been
// given. It stops when the batches' inertia no longer falls. An iteration's cost does not depend on
// the size of the data, but the final inertia is somewhat higher than that of Lloyd's algorithm.
#include "clustering/variants/minibatch.h"

#include "clustering/centroids.h"
#include "clustering/labels.h"

// A batch's inertia is noisy, so a fit compares those of whole windows of batches.
enum { LEAST_WINDOW_BATCHES = 16, LEAST_WINDOW_ROWS = 16384 };

// A centroid that the caller supplies starts with the weight of this many rows, so that its first
// few rows do not move it far.
enum { START_WEIGHT = 16 };

// Labels a batch and moves the centroids. Adds to `inertia` the batch's inertia before the move, or
// half of it under cosine.
static Status update_with_batch(const Frame *frame, const Matrix *batch, Matrix *centroids,
                                double *weights, int32_t *labels, double *inertia, Error *error) {
    Neighbours nearest = {labels, NULL, batch->rows, 1};
    Status status;
    TRY_OR_DONE(ALLOCATE(nearest.distances, batch->rows, error));
    TRY_OR_DONE(labels_find(&(PlacedRows){frame, batch, NULL}, centroids, &nearest, error));
    TRY_OR_DONE(centroids_move(&frame->space, batch, labels, weights, centroids, error));
    for (size_t row = 0; row < batch->rows; row++) {
        const double distance = nearest.distances[row];
        *inertia += frame->space.metric == METRIC_COSINE ? distance : distance * distance;
    }
done:
    free(nearest.distances);
    return status;
}

Status minibatch_update(const Frame *frame, const Matrix *batch, Matrix *centroids, double *weights,
                        int32_t *labels, Error *error) {
    return update_with_batch(frame, batch, centroids, weights, labels, &(double){0}, error);
}

// Batches come from a shuffled order, so no row comes twice before nearly all have come once.
typedef struct {
    const Matrix *rows;
    Random *random;
    int32_t *order;
    size_t left;
} BatchSampler;

static Status next_batch(BatchSampler *sampler, size_t count, Matrix *batch, Error *error) {
    if (sampler->left < count) {
        sampler->left = sampler->rows->rows;
        random_shuffle(sampler->random, sampler->order, sampler->left);
    }
    sampler->left -= count;
    return matrix_gather(sampler->rows, sampler->order + sampler->left, count, batch, error);
}

static Status iterate(const Frame *frame, BatchSampler *sampler, const FitParams *params,
                      double *weights, Clustering *clustering, Error *error) {
    const size_t batch_size = clamp_size(params->batch_size, 1, sampler->rows->rows);
    const size_t window = max_size(LEAST_WINDOW_BATCHES,
                                   min_size(LEAST_WINDOW_ROWS, sampler->rows->rows) / batch_size);
    double inertia = 0, last_inertia = 0;
    while (clustering->iterations < params->max_iters && !clustering->converged) {
        Matrix batch;
        TRY(next_batch(sampler, batch_size, &batch, error));
        const Status status = update_with_batch(frame, &batch, &clustering->centroids, weights,
                                                clustering->labels, &inertia, error);
        matrix_destroy(&batch);
        TRY(status);
        clustering->evaluations += batch_size * params->clusters;
        if (++clustering->iterations % window != 0)
            continue;
        clustering->converged = params->tolerance > 0 && clustering->iterations > window &&
                                inertia >= (1 - params->tolerance) * last_inertia;
        last_inertia = inertia;
        inertia = 0;
    }
    return STATUS_OK;
}

// Starts from the caller's centroids. No batch would ever move a centroid that is nearest to no
// row, so such centroids are reseeded first.
static Status resume(const Frame *frame, const Matrix *rows, double *weights,
                     Clustering *clustering, Error *error) {
    for (size_t cluster = 0; cluster < clustering->centroids.rows; cluster++)
        weights[cluster] = START_WEIGHT;
    return labels_assign_and_reseed(&(PlacedRows){frame, rows, NULL}, clustering, error);
}

Status minibatch_fit(const Frame *frame, const Matrix *rows, const FitParams *params,
                     Random *random, Clustering *clustering, Error *error) {
    BatchSampler sampler = {.rows = rows, .random = random};
    double *weights = NULL;
    Status status;
    TRY_OR_DONE(ALLOCATE(weights, params->clusters, error));
    TRY_OR_DONE(clustering->centroids.values
                    ? resume(frame, rows, weights, clustering, error)
                    : centroids_seed(frame, rows, params, random, clustering, error));
    TRY_OR_DONE(ALLOCATE(sampler.order, rows->rows, error));
    for (size_t row = 0; row < rows->rows; row++)
        sampler.order[row] = (int32_t)row;
    TRY_OR_DONE(iterate(frame, &sampler, params, weights, clustering, error));
done:
    free(sampler.order);
    free(weights);
    return status;
}

size_t minibatch_memory(const FitParams *params, const DataShape *shape) {
    const DataShape batch = {.n = min_size(params->batch_size, shape->n), .dim = shape->dim};
    return max_size(centroids_seed_memory(params->clusters, shape),
                    shape->n * sizeof(int32_t) + batch.n * batch.dim * sizeof(float) +
                        labels_memory(&batch));
}
