#include "clustering/variants/minibatch.h"

#include "clustering/centroids.h"
#include "clustering/labels.h"

// A batch's inertia is noisy, so a fit compares those of whole windows of batches.
enum { LEAST_WINDOW_BATCHES = 16, LEAST_WINDOW_ROWS = 16384 };

// A given centroid counts as this many rows, so that its first few do not throw it about.
enum { START_WEIGHT = 16 };

// Adds the batch's inertia before the move, or under cosine half of it, to `inertia`.
static Status feed(const Frame *frame, const Matrix *batch, Matrix *centroids, double *weights,
                   int32_t *labels, double *inertia, Error *error) {
    Neighbours nearest = {labels, NULL, batch->rows, 1};
    Status status;
    TRY_OR_DONE(ALLOCATE(nearest.distances, batch->rows, error));
    TRY_OR_DONE(labels_find(frame, batch, centroids, &nearest, error));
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
    return feed(frame, batch, centroids, weights, labels, &(double){0}, error);
}

// Batches come from a shuffled order, so no row comes twice before nearly all have come once.
typedef struct {
    const Matrix *rows;
    Random *random;
    int32_t *order;
    size_t left;
} Deck;

static Status deal(Deck *deck, size_t count, Matrix *batch, Error *error) {
    if (deck->left < count) {
        deck->left = deck->rows->rows;
        random_shuffle(deck->random, deck->order, deck->left);
    }
    deck->left -= count;
    return matrix_gather(deck->rows, deck->order + deck->left, count, batch, error);
}

static Status iterate(const Frame *frame, Deck *deck, const FitParams *params, double *weights,
                      Clustering *clustering, Error *error) {
    const size_t batch_size = clamp_size(params->batch_size, 1, deck->rows->rows);
    const size_t window =
        max_size(LEAST_WINDOW_BATCHES, min_size(LEAST_WINDOW_ROWS, deck->rows->rows) / batch_size);
    double inertia = 0, last_inertia = 0;
    while (clustering->iterations < params->max_iters && !clustering->converged) {
        Matrix batch;
        TRY(deal(deck, batch_size, &batch, error));
        const Status status = feed(frame, &batch, &clustering->centroids, weights,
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

// No batch would ever move a given centroid that all rows have left, so those are reseeded first.
static Status resume(const Frame *frame, const Matrix *rows, double *weights,
                     Clustering *clustering, Error *error) {
    for (size_t cluster = 0; cluster < clustering->centroids.rows; cluster++)
        weights[cluster] = START_WEIGHT;
    return labels_settle(frame, rows, clustering, error);
}

Status minibatch_fit(const Frame *frame, const Matrix *rows, const FitParams *params,
                     Random *random, Clustering *clustering, Error *error) {
    Deck deck = {.rows = rows, .random = random};
    double *weights = NULL;
    Status status;
    TRY_OR_DONE(ALLOCATE(weights, params->clusters, error));
    TRY_OR_DONE(clustering->centroids.values
                    ? resume(frame, rows, weights, clustering, error)
                    : centroids_seed(frame, rows, params, random, clustering, error));
    TRY_OR_DONE(ALLOCATE(deck.order, rows->rows, error));
    for (size_t row = 0; row < rows->rows; row++)
        deck.order[row] = (int32_t)row;
    TRY_OR_DONE(iterate(frame, &deck, params, weights, clustering, error));
done:
    free(deck.order);
    free(weights);
    return status;
}

size_t minibatch_memory(const FitParams *params, const DataShape *shape) {
    const DataShape batch = {.n = min_size(params->batch_size, shape->n), .dim = shape->dim};
    return max_size(centroids_seed_memory(params->clusters, shape),
                    shape->n * sizeof(int32_t) + batch.n * batch.dim * sizeof(float) +
                        labels_memory(&batch));
}
