#include "clustering/model/model.h"

#include "clustering/model/lookup.h"
#include "clustering/refit.h"
#include "clustering/variants/minibatch.h"

#include <string.h>

Status model_create(const Matrix *rows, bool copy, Metric metric, ClusterModel *model,
                    Error *error) {
    *model = (ClusterModel){.kernels = cpu_kernels(isa_best(ISA_AUTO)), .metric = metric};
    return items_create(rows, copy, &model->items, error);
}

void model_destroy(ClusterModel *model) {
    items_destroy(&model->items);
    matrix_destroy(&model->centroids);
    members_destroy(&model->members);
    archive_close(&model->file);
}

// A new array of each row's squared distance to its centroid.
static Status measure_errors(const ClusterModel *model, const Matrix *rows, const Matrix *centroids,
                             const int32_t *labels, double **errors, Error *error) {
    TRY(ALLOCATE(*errors, rows->rows, error));
#pragma omp parallel for if (matrix_bytes(rows) > MIB)
    for (size_t row = 0; row < rows->rows; row++)
        (*errors)[row] = model_squared_distance(model, matrix_row(centroids, labels[row]),
                                                matrix_row(rows, row));
    return STATUS_OK;
}

// The error that the only item of a cluster would have without that cluster: the squared distance
// to the nearest other centroid.
static double error_elsewhere(const ClusterModel *model, const Matrix *centroids, size_t own) {
    double least = INFINITY;
    for (size_t other = 0; other < centroids->rows; other++) {
        const double distance =
            model_squared_distance(model, matrix_row(centroids, other), matrix_row(centroids, own));
        least = other != own && distance < least ? distance : least;
    }
    return centroids->rows > 1 ? least : 0;
}

// Estimates the errors that new items would have, by leaving each fitted item out. An item has
// pulled its own centroid towards it, which a new item cannot. Without the item, the mean of a
// cluster of m lies m / (m - 1) times as far away. An item alone in its cluster counts as no worse
// than the worst of the others, because one outlier would otherwise hide all drift.
static Status expect_errors(const ClusterModel *model, const Matrix *rows, const Matrix *centroids,
                            const Members *members, Moments *expected, Error *error) {
    double *errors = NULL, worst = 0;
    TRY(measure_errors(model, rows, centroids, members->labels, &errors, error));
    for (size_t row = 0; row < rows->rows; row++) {
        const double size = (double)members->sizes[members->labels[row]];
        if (size == 1)
            continue;
        const double unseen = errors[row] * (size * size) / ((size - 1) * (size - 1));
        moments_add(expected, unseen);
        worst = unseen > worst ? unseen : worst;
    }
    free(errors);
    const double most = expected->count > 0 ? worst : INFINITY;
    for (size_t cluster = 0; cluster < centroids->rows; cluster++)
        if (members->sizes[cluster] == 1)
            moments_add(expected, fmin(most, error_elsewhere(model, centroids, cluster)));
    return STATUS_OK;
}

static Status cluster_rows(const ClusterModel *model, const Device *device, const Matrix *rows,
                           const FitParams *params, Clustering *clustering, Error *error) {
    const LabelledRows earlier = {&model->items.fitted, &model->centroids, model->members.labels,
                                  model->metric};
    Frame frame;
    Status status = frame_create(device, vectors_of(rows), model->metric, &frame, error);
    if (status == STATUS_OK)
        status = model->centroids.values
                     ? kmeans_refit(&frame, rows, params, &earlier, clustering, error)
                     : kmeans_fit(&frame, rows, params, NULL, clustering, error);
    frame_destroy(&frame);
    return status;
}

Status model_fit(ClusterModel *model, const Device *device, const FitParams *params, Error *error) {
    Items joined;
    const Matrix *rows = &joined.fitted;
    Clustering clustering = {0};
    Members members = {0};
    Drift drift = {0};
    Status status;
    TRY_OR_DONE(items_join(&model->items, &joined, error));
    TRY_OR_DONE(cluster_rows(model, device, rows, params, &clustering, error));
    TRY_OR_DONE(
        members_create(clustering.centroids.rows, clustering.labels, rows->rows, &members, error));
    TRY_OR_DONE(expect_errors(model, rows, &clustering.centroids, &members, &drift.fitted, error));
    if (joined.owns_fitted) {
        SWAP(model->items, joined);
        archive_close(&model->file);
        model->refitted_additions = true;
    }
    SWAP(model->centroids, clustering.centroids);
    SWAP(model->members, members);
    model->iterations = clustering.iterations;
    model->converged = clustering.converged;
    model->drift = drift;
done:
    members_destroy(&members);
    clustering_destroy(&clustering);
    items_destroy(&joined);
    return status;
}

Status model_predict(const ClusterModel *model, const Device *device, const Matrix *rows,
                     int32_t *labels, float *distances, Error *error) {
    Frame frame;
    Status status =
        frame_create(device, vectors_of(&model->centroids), model->metric, &frame, error);
    if (status == STATUS_OK)
        status = kmeans_assign(&frame, rows, &model->centroids, labels, error);
    frame_destroy(&frame);
    if (status != STATUS_OK || !distances)
        return status;
#pragma omp parallel for if (matrix_bytes(rows) > MIB)
    for (size_t row = 0; row < rows->rows; row++)
        distances[row] = model_distance(model, matrix_row(&model->centroids, labels[row]),
                                        matrix_row(rows, row));
    return STATUS_OK;
}

// Labels the rows, and writes to `moved` the centroids after a mini-batch step, in which each
// centroid weighs as much as its items.
static Status predict_and_move(const ClusterModel *model, const Device *device, const Matrix *rows,
                               int32_t *labels, Matrix *moved, Error *error) {
    const Matrix *centroids = &model->centroids;
    double *weights = NULL;
    Frame frame;
    Status status;
    TRY_OR_DONE(frame_create(device, vectors_of(centroids), model->metric, &frame, error));
    TRY_OR_DONE(matrix_copy(centroids, moved, error));
    TRY_OR_DONE(ALLOCATE(weights, centroids->rows, error));
    for (size_t cluster = 0; cluster < centroids->rows; cluster++)
        weights[cluster] = (double)model->members.sizes[cluster];
    TRY_OR_DONE(minibatch_update(&frame, rows, moved, weights, labels, error));
done:
    free(weights);
    frame_destroy(&frame);
    return status;
}

Status model_add(ClusterModel *model, const Device *device, const Matrix *rows, bool move_centroids,
                 Error *error) {
    if (rows->rows > MAX_POINTS - model->members.count)
        return FAIL(error, STATUS_BAD_INPUT,
                    "%zu more items would take the model past the limit of 2,147,483,647; start "
                    "another model",
                    rows->rows);
    int32_t *labels = NULL;
    double *errors = NULL;
    Matrix moved = {0};
    Status status;
    TRY(ALLOCATE(labels, rows->rows, error));
    TRY_OR_DONE(move_centroids ? predict_and_move(model, device, rows, labels, &moved, error)
                               : model_predict(model, device, rows, labels, NULL, error));
    TRY_OR_DONE(measure_errors(model, rows, &model->centroids, labels, &errors, error));
    TRY_OR_DONE(items_reserve(&model->items, rows->rows, error));
    // This may move the labels, which callers point to. So it is the last step that can fail.
    TRY_OR_DONE(members_reserve(&model->members, rows->rows, error));
    items_append(&model->items, rows);
    members_append(&model->members, labels, rows->rows);
    if (move_centroids)
        SWAP(model->centroids, moved);
    model->drift.latest = (Moments){0};
    for (size_t row = 0; row < rows->rows; row++) {
        moments_add(&model->drift.added, errors[row]);
        moments_add(&model->drift.latest, errors[row]);
    }
done:
    free(labels);
    free(errors);
    matrix_destroy(&moved);
    return status;
}
