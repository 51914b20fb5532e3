// Refits k-means after rows have been added. Continuing from the earlier centroids keeps the
// clusters stable. But Lloyd's algorithm moves centroids only locally, and never takes one from a
// crowded region to a new one. So the continued fit is compared with a rough fit from fresh seeds.
// If the fresh fit is clearly better, it is improved further, and its clusters are renumbered to
// match the earlier ones.
#include "clustering/refit.h"

#include "clustering/lloyd.h"
#include "clustering/quality/ward.h"
#include "clustering/seeding.h"

// A fresh fit moves items between clusters, so it is used only if it lowers the inertia by this
// fraction.
#define LEAST_SAVING 0.01

// A rough fit stops once moving the centroids saves about this share of the inertia.
#define ROUGH_SAVING 5e-4

enum { CLUSTERS_PER_SPARE = 8, LEAST_SPARES = 2 };

typedef struct {
    const Frame *frame;
    const Matrix *rows;
    const FitParams *params;
    FitParams rough; // a looser tolerance, enough to tell which of two fits is better
} Refit;

static double inertia_of(const Refit *refit, const Clustering *clustering) {
    return quality_inertia(&refit->frame->device->cpu,
                           &(LabelledRows){refit->rows, &clustering->centroids, clustering->labels,
                                           refit->frame->space.metric});
}

// Sets the tolerance of a rough fit. Moving a centroid to its mean lowers the inertia by the
// squared move for each of its rows, which converts ROUGH_SAVING into a tolerance. Only Lloyd's
// variant gets it: the others are quick already, and stop by other rules.
static Status choose_rough_params(Refit *refit, double inertia, Error *error) {
    refit->rough = *refit->params;
    double variance = 0;
    TRY(lloyd_variance(&refit->frame->space, refit->rows, &variance, error));
    const double squared_moves =
        ROUGH_SAVING * inertia * (double)refit->params->clusters / (double)refit->rows->rows;
    if (refit->params->variant == VARIANT_LLOYD && variance > 0)
        refit->rough.tolerance = fmax(refit->params->tolerance, squared_moves / variance);
    return STATUS_OK;
}

// Replaces the clustering with a fit from its centroids, however many they are.
static Status fit_further(const Refit *refit, FitParams params, Clustering *clustering,
                          Error *error) {
    Clustering start = *clustering;
    params.clusters = start.centroids.rows;
    const Status status =
        kmeans_fit(refit->frame, refit->rows, &params, &start.centroids, clustering, error);
    clustering_destroy(&start);
    return status;
}

static size_t with_spares(size_t clusters, size_t rows) {
    return min_size(rows, clusters + LEAST_SPARES + clusters / CLUSTERS_PER_SPARE);
}

// Seeding may give one group of rows two centroids and another none. This adds spare centroids by
// k-means++, fits, and merges back down by Ward's rule. It keeps the result if the inertia is
// lower.
static Status relocate_centroids(const Refit *refit, Clustering *clustering, Error *error) {
    const size_t clusters = refit->params->clusters, rows = refit->rows->rows;
    Random random = random_stream(refit->params->seed, "k-means refit", 0);
    Clustering trial = {0};
    Status status;
    TRY_OR_DONE(matrix_copy(&clustering->centroids, &trial.centroids, error));
    TRY_OR_DONE(seeding_extend(&(PlacedRows){refit->frame, refit->rows, NULL},
                               with_spares(clusters, rows), &random, &trial, error));
    TRY_OR_DONE(fit_further(refit, refit->rough, &trial, error));
    TRY_OR_DONE(ward_merge(&refit->frame->device->cpu, &trial, rows, clusters, error));
    TRY_OR_DONE(fit_further(refit, refit->rough, &trial, error));
    if (inertia_of(refit, &trial) < inertia_of(refit, clustering))
        SWAP(*clustering, trial);
done:
    clustering_destroy(&trial);
    return status;
}

// Gives each cluster the number of its match among the earlier ones, or else a spare number. The
// rows are labelled again, because ties go by number.
static Status keep_numbers(const Refit *refit, const LabelledRows *earlier, Clustering *clustering,
                           Error *error) {
    int32_t *matches = NULL;
    Matrix ordered = {0};
    Status status;
    TRY_OR_DONE(ALLOCATE(matches, earlier->centroids->rows, error));
    TRY_OR_DONE(quality_match(earlier, clustering->labels, matches, error));
    TRY_OR_DONE(
        matrix_gather(&clustering->centroids, matches, earlier->centroids->rows, &ordered, error));
    SWAP(clustering->centroids, ordered);
    TRY_OR_DONE(kmeans_assign(refit->frame, refit->rows, &clustering->centroids, clustering->labels,
                              error));
done:
    free(matches);
    matrix_destroy(&ordered);
    return status;
}

Status kmeans_refit(const Frame *frame, const Matrix *rows, const FitParams *params,
                    const LabelledRows *earlier, Clustering *clustering, Error *error) {
    Refit refit = {.frame = frame, .rows = rows, .params = params};
    TRY(kmeans_fit(frame, rows, params, earlier->centroids, clustering, error));
    const double inertia = inertia_of(&refit, clustering);
    TRY(choose_rough_params(&refit, inertia, error));
    Clustering fresh;
    Status status;
    TRY_OR_DONE(kmeans_fit(frame, rows, &refit.rough, NULL, &fresh, error));
    if (inertia_of(&refit, &fresh) < (1 - LEAST_SAVING) * inertia) {
        SWAP(*clustering, fresh);
        TRY_OR_DONE(relocate_centroids(&refit, clustering, error));
        if (refit.rough.tolerance > params->tolerance)
            TRY_OR_DONE(fit_further(&refit, *params, clustering, error));
        TRY_OR_DONE(keep_numbers(&refit, earlier, clustering, error));
    }
done:
    clustering_destroy(&fresh);
    return status;
}

// Three clusterings are held during a fit, and matching cluster numbers takes five words per row.
size_t refit_memory(const FitParams *params, const DataShape *shape) {
    FitParams widest = *params;
    widest.clusters = with_spares(params->clusters, shape->n);
    const size_t clustering =
        widest.clusters * shape->dim * sizeof(float) + shape->n * sizeof(int32_t);
    return 3 * clustering + max_size(fit_memory(&widest, shape), 5 * shape->n * sizeof(uint64_t));
}
