#include "clustering/variants/projection.h"

#include "clustering/lloyd.h"
#include "clustering/seeding.h"

#include <omp.h>
#include <string.h>

// Projected rows are labelled while they are still in the cache.
#define SLICE_BYTES_PER_THREAD (256 * KIB)
enum { ROWS_AHEAD = 4 };

static void project_row(const Projection *projection, size_t row, float *projected) {
    const float *values = matrix_row(&projection->data->rows, row) + projection->first_dim;
    const double scale = projection_scale(projection->data, row);
    if (projection->dims)
        for (size_t d = 0; d < projection->dim; d++)
            projected[d] = (float)(values[projection->dims[d]] * scale);
    else if (scale != 1)
        for (size_t d = 0; d < projection->dim; d++)
            projected[d] = (float)(values[d] * scale);
    else
        memcpy(projected, values, projection->dim * sizeof(float));
}

static void project(const Projection *projection, const int32_t *members, const Matrix *projected) {
    const Matrix *rows = &projection->data->rows;
#pragma omp parallel for
    for (size_t i = 0; i < projected->rows; i++) {
        const size_t ahead = (size_t)members[min_size(i + ROWS_AHEAD, projected->rows - 1)];
        prefetch(matrix_row(rows, ahead) + projection->first_dim, projection->dim * sizeof(float));
        project_row(projection, members[i], matrix_row(projected, i));
    }
}

static size_t slice_rows(size_t count, size_t trained, size_t dim) {
    const size_t bytes = SLICE_BYTES_PER_THREAD * (size_t)omp_get_max_threads();
    return min_size(count, max_size(trained, bytes / (dim * sizeof(float))));
}

size_t projection_memory(size_t count, size_t trained, size_t dim, const FitParams *params) {
    return (slice_rows(count, trained, dim) + trained) * dim * sizeof(float) +
           lloyd_memory(trained, dim, params->clusters, params->bounds);
}

Status projection_cluster(const Projection *projection, const int32_t *members, size_t count,
                          size_t trained, const FitParams *params, Random *random,
                          Clustering *clustering, Error *error) {
    const size_t step = slice_rows(count, trained, projection->dim);
    Matrix buffer;
    Frame frame = {0};
    Status status;
    TRY_OR_DONE(matrix_create(step, projection->dim, &buffer, error));
    const Matrix sample = matrix_slice(&buffer, 0, trained);
    project(projection, members, &sample);
    TRY_OR_DONE(
        frame_create(projection->device, vectors_of(&sample), METRIC_EUCLIDEAN, &frame, error));
    TRY_OR_DONE(
        seeding_choose(&(PlacedRows){&frame, &sample, NULL}, params, random, clustering, error));
    TRY_OR_DONE(lloyd_run(&frame, &sample, params, random, clustering, error));
    for (size_t first = trained; first < count; first += step) {
        const Matrix slice = matrix_slice(&buffer, 0, count - first);
        project(projection, members + first, &slice);
        TRY_OR_DONE(kmeans_assign(&frame, &slice, &clustering->centroids,
                                  clustering->labels + first, error));
        clustering->evaluations += slice.rows * params->clusters;
    }
done:
    frame_destroy(&frame);
    matrix_destroy(&buffer);
    return status;
}

Status projection_shuffle(size_t count, Random *random, int32_t **order, Error *error) {
    TRY(ALLOCATE(*order, count, error));
    for (size_t row = 0; row < count; row++)
        (*order)[row] = (int32_t)row;
    random_shuffle(random, *order, count);
    return STATUS_OK;
}
