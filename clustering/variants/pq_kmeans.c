// K-means on product-quantised rows. The rows are first encoded in a few bytes each. Lloyd's
// iterations then read only those codes, and find distances by table lookups, so only the codes
// need to be on the device. Last, each centroid becomes the mean of the original rows in its
// cluster. Iterations are cheap, but encoding takes time, and its error raises the inertia.
#include "clustering/variants/pq_kmeans.h"

#include "base/scratch.h"
#include "clustering/centroids.h"
#include "clustering/lloyd.h"
#include "clustering/variants/pq_scan.h"

typedef struct {
    const Space *space;
    PqCodes codes;
    PqScan scan;
    Neighbours nearest; // its ids are the clustering's labels
    Groups clusters;
    Scratch scratch;
} Fit;

// An empty cluster starts again from a random row.
static void average_clusters(Fit *fit, uint64_t seed, Matrix *centroids) {
    groups_fill(&fit->clusters, fit->nearest.ids, fit->codes.rows);
#pragma omp parallel for schedule(dynamic, 4)
    for (size_t cluster = 0; cluster < centroids->rows; cluster++) {
        Random random = random_stream(seed, "restart", cluster);
        const int32_t restart = (int32_t)random_below(&random, fit->codes.rows);
        const size_t size = group_size(&fit->clusters, cluster);
        Arena arena = scratch_arena(&fit->scratch);
        pq_codes_average(&fit->codes, size ? group_members(&fit->clusters, cluster) : &restart,
                         max_size(size, 1), arena_take(&arena, centroids->dim, sizeof(double)),
                         matrix_row(centroids, cluster));
    }
    centroids_normalise(fit->space, centroids);
}

// The codes are too coarse for the centroids' last small moves to matter, so this stops when the
// inertia stops falling.
static Status iterate(Fit *fit, const Matrix *rows, const FitParams *params, Random *random,
                      Clustering *clustering, Error *error) {
    double variance = 0, last_inertia = INFINITY;
    TRY(lloyd_variance(fit->space, rows, &variance, error));
    const double least_gain = params->tolerance * variance * (double)(rows->rows * rows->dim) *
                              fit->scan.factor * fit->scan.factor;
    while (clustering->iterations < params->max_iters && !clustering->converged) {
        TRY(pq_scan_run(&fit->scan, &clustering->centroids, &fit->nearest, error));
        average_clusters(fit, random_next(random), &clustering->centroids);
        double inertia = 0;
        for (size_t row = 0; row < fit->codes.rows; row++)
            inertia += fit->nearest.distances[row];
        clustering->converged = last_inertia - inertia <= least_gain;
        last_inertia = inertia;
        clustering->iterations++;
        clustering->evaluations += fit->codes.rows * params->clusters;
    }
    return STATUS_OK;
}

Status pq_kmeans_fit(const Frame *frame, const Matrix *rows, const FitParams *params,
                     Random *random, Clustering *clustering, Error *error) {
    if (!clustering->centroids.values)
        TRY(centroids_seed(frame, rows, params, random, clustering, error));
    if (params->max_iters == 0)
        return STATUS_OK;
    Fit fit = {.space = &frame->space, .nearest = {clustering->labels, NULL, rows->rows, 1}};
    Arena measured = {0};
    arena_take(&measured, rows->dim, sizeof(double));
    Status status;
    TRY_OR_DONE(
        pq_codes_create(frame, rows, params, random, &fit.codes, &clustering->evaluations, error));
    TRY_OR_DONE(pq_scan_create(frame->device, &fit.codes, &fit.scan, error));
    TRY_OR_DONE(ALLOCATE(fit.nearest.distances, rows->rows, error));
    TRY_OR_DONE(groups_create(params->clusters, rows->rows, &fit.clusters, error));
    TRY_OR_DONE(scratch_create(&measured, &fit.scratch, error));
    TRY_OR_DONE(iterate(&fit, rows, params, random, clustering, error));
    TRY_OR_DONE(
        centroids_move(fit.space, rows, clustering->labels, NULL, &clustering->centroids, error));
done:
    pq_scan_destroy(&fit.scan);
    pq_codes_destroy(&fit.codes);
    free(fit.nearest.distances);
    groups_destroy(&fit.clusters);
    free(fit.scratch.bytes);
    return status;
}

size_t pq_kmeans_memory(const FitParams *params, const DataShape *shape) {
    return max_size(centroids_seed_memory(params->clusters, shape),
                    pq_codes_memory(params, shape) + pq_scan_memory(params, shape->dim));
}
