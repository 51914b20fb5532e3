// Lloyd's algorithm has to give the very same labels with Elkan's bounds as without. The rows lie
// along a curve, where each is near few centroids. A case's k is the number of clusters.
#include "harness/selftest/checks.h"

#include "clustering/lloyd.h"

#include <string.h>

enum { ITERATIONS = 2 };

static Status run(const Frame *frame, const Matrix *rows, size_t clusters, BoundsUse bounds,
                  Clustering *clustering, Error *error) {
    Random random = random_stream(0, "centroids", 0);
    TRY(ALLOCATE(clustering->labels, rows->rows, error));
    TRY(matrix_sample(rows, clusters, &random, &clustering->centroids, error));
    return lloyd_run(frame, rows, &(FitParams){.max_iters = ITERATIONS, .bounds = bounds}, &random,
                     clustering, error);
}

Status check_kmeans_bounds(const Device *device, Metric metric, const Case *input, Error *error) {
    Matrix rows;
    Frame frame = {0};
    Clustering bounded = {0}, plain = {0};
    Status status;
    TRY(draw_rows(input, DRAW_CURVE, input->n, "curve", &rows, error));
    TRY_OR_DONE(frame_create(device, vectors_of(&rows), metric, &frame, error));
    TRY_OR_DONE(run(&frame, &rows, input->k, BOUNDS_AUTO, &bounded, error));
    TRY_OR_DONE(run(&frame, &rows, input->k, BOUNDS_NONE, &plain, error));
    if (memcmp(bounded.labels, plain.labels, rows.rows * sizeof *plain.labels) != 0)
        status = FAIL(error, STATUS_WRONG, "bounds changed a label");
done:
    clustering_destroy(&bounded);
    clustering_destroy(&plain);
    frame_destroy(&frame);
    matrix_destroy(&rows);
    return status;
}
