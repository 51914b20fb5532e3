#include "clustering/centroids.h"

#include "base/scratch.h"
#include "clustering/seeding.h"

enum { SEED_ROWS_PER_CLUSTER = 4, LEAST_SEED_ROWS = 1024 };

void centroids_normalise(const Space *space, Matrix *centroids) {
    for (size_t row = 0; row < centroids->rows && space->metric == METRIC_COSINE; row++) {
        float *centroid = matrix_row(centroids, row);
        const double scale = space_scale(space, centroid);
        for (size_t d = 0; d < centroids->dim; d++)
            centroid[d] = (float)(centroid[d] * scale);
        if (scale == 0)
            centroid[0] = 1;
    }
}

static size_t seed_rows(size_t clusters, size_t rows) {
    return min_size(rows, max_size(SEED_ROWS_PER_CLUSTER * clusters, LEAST_SEED_ROWS));
}

// The sample counts twice, because seeding may copy it.
size_t centroids_seed_memory(size_t clusters, const DataShape *shape) {
    return 2 * seed_rows(clusters, shape->n) * shape->dim * sizeof(float);
}

Status centroids_seed(const Frame *frame, const Matrix *rows, const FitParams *params,
                      Random *random, Clustering *clustering, Error *error) {
    Matrix sample = {0};
    Status status;
    TRY_OR_DONE(
        matrix_sample(rows, seed_rows(params->clusters, rows->rows), random, &sample, error));
    TRY_OR_DONE(
        seeding_choose(&(PlacedRows){frame, &sample, NULL}, params, random, clustering, error));
    centroids_normalise(&frame->space, &clustering->centroids);
done:
    matrix_destroy(&sample);
    return status;
}

static void move_centroid(const Space *space, const Matrix *rows, const int32_t *members,
                          size_t count, double weight, double *sums, Matrix centroid) {
    for (size_t d = 0; d < rows->dim; d++)
        sums[d] = weight > 0 ? weight * centroid.values[d] : 0;
    for (size_t i = 0; i < count; i++) {
        const float *row = matrix_row(rows, members[i]);
        const double scale = space_scale(space, row);
        for (size_t d = 0; d < rows->dim; d++)
            sums[d] += row[d] * scale;
    }
    for (size_t d = 0; d < rows->dim; d++)
        centroid.values[d] = (float)(sums[d] / (weight + (double)count));
    centroids_normalise(space, &centroid);
}

// One thread sums each cluster, in row order, so the thread count never changes the result.
Status centroids_move(const Space *space, const Matrix *rows, const int32_t *labels,
                      double *weights, Matrix *centroids, Error *error) {
    Groups clusters;
    Scratch scratch = {0};
    Arena measured = {0};
    arena_take(&measured, rows->dim, sizeof(double));
    Status status;
    TRY_OR_DONE(groups_create(centroids->rows, rows->rows, &clusters, error));
    TRY_OR_DONE(scratch_create(&measured, &scratch, error));
    groups_fill(&clusters, labels, rows->rows);
#pragma omp parallel for schedule(dynamic, 4)
    for (size_t cluster = 0; cluster < clusters.count; cluster++) {
        const size_t count = group_size(&clusters, cluster);
        if (count == 0)
            continue;
        Arena arena = scratch_arena(&scratch);
        move_centroid(space, rows, group_members(&clusters, cluster), count,
                      weights ? weights[cluster] : 0, arena_take(&arena, rows->dim, sizeof(double)),
                      matrix_slice(centroids, cluster, 1));
        if (weights)
            weights[cluster] += (double)count;
    }
done:
    groups_destroy(&clusters);
    free(scratch.bytes);
    return status;
}
