// K-means looks for the centroids with the least inertia: the sum of squared distances from each
// row to its nearest centroid. A fit chooses initial centroids (seeding.c), improves them by one of
// four variants, and gives every row its exact nearest centroid (labels.c).
//
// Lloyd's algorithm (lloyd.c) reads every row in every iteration. The variants in variants/ accept
// a higher inertia to save time: minibatch reads only samples, hierarchical splits one cluster at a
// time, and pq iterates over compressed rows.
//
// This file has the parameters, and the start and end that all variants share.
#include "clustering/fit.h"

#include "clustering/centroids.h"
#include "clustering/labels.h"
#include "clustering/lloyd.h"
#include "clustering/seeding.h"
#include "clustering/variants/hierarchical.h"
#include "clustering/variants/minibatch.h"
#include "clustering/variants/pq_codes.h"
#include "clustering/variants/pq_kmeans.h"

#include <string.h>

enum { LEAST_BATCH = 1024, BATCH_ROWS_PER_CLUSTER = 4 };
enum { USUAL_SUBSPACES = 16, LEAST_CODEWORDS = 64, CLUSTERS_PER_CODEWORD = 4 };

double kmeans_auto_clusters(const void *params, const DataShape *shape) {
    (void)params;
    return floor(sqrt((double)shape->n));
}

size_t kmeans_sweep_clusters(const void *params, const DataShape *shape, double values[MAX_SWEEP]) {
    values[0] = fmax(1, floor(sqrt((double)shape->n / 2)));
    values[1] = kmeans_auto_clusters(params, shape);
    values[2] = floor(sqrt(2 * (double)shape->n));
    return 3;
}

static bool is_minibatch(const void *params) {
    return ((const FitParams *)params)->variant == VARIANT_MINIBATCH;
}

static bool is_hierarchical(const void *params) {
    return ((const FitParams *)params)->variant == VARIANT_HIERARCHICAL;
}

static bool is_pq(const void *params) {
    return ((const FitParams *)params)->variant == VARIANT_PQ;
}

static bool runs_lloyd(const void *params) {
    return !is_minibatch(params) && !is_pq(params);
}

static double auto_batch_size(const void *params, const DataShape *shape) {
    const size_t clusters = ((const FitParams *)params)->clusters;
    return (double)min_size(shape->n, max_size(LEAST_BATCH, BATCH_ROWS_PER_CLUSTER * clusters));
}

static double auto_subspaces(const void *params, const DataShape *shape) {
    (void)params;
    return (double)min_size(shape->dim, USUAL_SUBSPACES);
}

// Encoding a row costs as much as comparing it with `codewords` centroids, so few clusters get few
// codewords.
static double auto_codewords(const void *params, const DataShape *shape) {
    (void)shape;
    return (double)clamp_size(((const FitParams *)params)->clusters / CLUSTERS_PER_CODEWORD,
                              LEAST_CODEWORDS, MOST_CODEWORDS);
}

static const Param entries[] = {
    {PARAM(FitParams, clusters, PARAM_INTEGER, STAGE_BUILD), .least = 1, .most = MAX_POINTS,
     .label = "c", .automatic = kmeans_auto_clusters, .automatic_help = "√n",
     .sweep = kmeans_sweep_clusters, .sweep_help = "√(n/2), √n, √(2n)",
     .help = "The number of clusters to find"},
    {PARAM(FitParams, variant, PARAM_CHOICE, STAGE_BUILD),
     .choices = (const char *const[]){"lloyd", "minibatch", "hierarchical", "pq", NULL},
     .help = "lloyd is standard k-means; minibatch updates the centroids from small batches; "
             "hierarchical splits one cluster at a time; pq iterates over product-quantised rows"},
    {PARAM(FitParams, seeding, PARAM_CHOICE, STAGE_BUILD),
     .choices = (const char *const[]){"kmeans++", "kmeans||", "random", NULL},
     .help = "How the first centroids are chosen among the rows"},
    {PARAM(FitParams, max_iters, PARAM_INTEGER, STAGE_BUILD), .most = 1e6, .fallback.number = 300,
     .help = "The maximum number of iterations. For minibatch it counts batches, and for "
             "hierarchical it applies to each split"},
    {PARAM(FitParams, tolerance, PARAM_REAL, STAGE_BUILD), .most = 1e6, .fallback.number = 1e-4,
     .help = "Stop when the centroids' squared moves sum to at most this share of the data's mean "
             "variance per dimension. For minibatch and pq, it is a threshold on the fall in "
             "inertia instead"},
    {PARAM(FitParams, seed, PARAM_INTEGER, STAGE_BUILD), .most = MAX_SEED, .fallback.number = 42,
     .help = "The random seed for the first centroids and all sampling"},
    {PARAM(FitParams, bounds, PARAM_CHOICE, STAGE_BUILD), .applies = runs_lloyd,
     .choices = (const char *const[]){"auto", "none", NULL},
     .help = "auto keeps bounds on distances, to skip those that cannot change a label; none saves "
             "that memory. The labels are the same"},
    {PARAM(FitParams, batch_size, PARAM_INTEGER, STAGE_BUILD), .applies = is_minibatch, .least = 1,
     .most = MAX_POINTS, .automatic = auto_batch_size,
     .automatic_help = "4 per cluster, at least 1,024, at most n",
     .help = "For minibatch, the number of rows in each batch"},
    {PARAM(FitParams, branching, PARAM_INTEGER, STAGE_BUILD), .applies = is_hierarchical,
     .least = 2, .most = MAX_POINTS, .fallback.number = 16,
     .help = "For hierarchical, the maximum number of parts in one split; 2 is bisecting k-means"},
    {PARAM(FitParams, split_dims, PARAM_INTEGER, STAGE_BUILD), .applies = is_hierarchical,
     .most = MAX_DIM,
     .help = "For hierarchical, split each cluster on only this many of its highest-variance "
             "dimensions; 0 uses all"},
    {PARAM(FitParams, subspaces, PARAM_INTEGER, STAGE_BUILD), .applies = is_pq, .least = 1,
     .most = MAX_DIM, .automatic = auto_subspaces, .automatic_help = "min(16, dim)",
     .help = "For pq, the number of ranges of dimensions that a row is cut into, each encoded in "
             "one byte"},
    {PARAM(FitParams, codewords, PARAM_INTEGER, STAGE_BUILD), .applies = is_pq, .least = 2,
     .most = MOST_CODEWORDS, .automatic = auto_codewords,
     .automatic_help = "clusters / 4, from 64 to 256",
     .help = "For pq, the number of codewords that are learnt for each subspace"},
};

const ParamTable fit_params = PARAM_TABLE(FitParams, entries);

void clustering_destroy(Clustering *clustering) {
    matrix_destroy(&clustering->centroids);
    free(clustering->labels);
    *clustering = (Clustering){0};
}

static Status check_dimensions(const char *name, size_t value, size_t dim, Error *error) {
    if (value > dim)
        return FAIL(error, STATUS_UNSUPPORTED, "%s %zu is more than the %zu dimensions; lower it",
                    name, value, dim);
    return STATUS_OK;
}

Status fit_check(const FitParams *params, const DataShape *shape, Metric metric, Error *error) {
    if (metric == METRIC_IP)
        return FAIL(
            error, STATUS_UNSUPPORTED,
            "k-means needs a distance, which ip is not; use the metric euclidean or cosine");
    if (params->clusters > shape->n)
        return FAIL(error, STATUS_UNSUPPORTED, "clusters %zu is more than the %zu points; lower it",
                    params->clusters, shape->n);
    if (is_hierarchical(params))
        return check_dimensions("split_dims", params->split_dims, shape->dim, error);
    if (is_pq(params))
        return check_dimensions("subspaces", params->subspaces, shape->dim, error);
    return STATUS_OK;
}

static size_t variant_memory(const FitParams *params, const DataShape *shape) {
    if (is_minibatch(params))
        return minibatch_memory(params, shape);
    if (is_hierarchical(params))
        return hierarchical_memory(params, shape);
    if (is_pq(params))
        return pq_kmeans_memory(params, shape);
    return lloyd_memory(shape->n, shape->dim, params->clusters, params->bounds);
}

size_t fit_memory(const FitParams *params, const DataShape *shape) {
    const size_t result =
        params->clusters * shape->dim * sizeof(float) + shape->n * sizeof(int32_t);
    return result + max_size(variant_memory(params, shape), labels_memory(shape));
}

static Status copy_start(const Matrix *start, size_t clusters, size_t dim, Matrix *centroids,
                         Error *error) {
    if (start->rows != clusters || start->dim != dim)
        return FAIL(
            error, STATUS_BAD_INPUT,
            "a fit of %zu clusters in %zu dimensions cannot start from %zu centroids in %zu",
            clusters, dim, start->rows, start->dim);
    TRY(matrix_create(clusters, dim, centroids, error));
    memcpy(centroids->values, start->values, matrix_bytes(start));
    return STATUS_OK;
}

// The labels from lloyd_run() are final, unless a cluster ended empty or the centroids have yet to
// be normalised, which rounds them.
static Status lloyd_fit(const Frame *frame, const Matrix *rows, const FitParams *params,
                        Random *random, Clustering *clustering, Error *error) {
    PlacedRows placed;
    size_t empty = 0;
    Status status;
    TRY_OR_DONE(placed_rows_create(frame, rows, params->clusters, 0, &placed, error));
    if (!clustering->centroids.values)
        TRY_OR_DONE(seeding_choose(&placed, params, random, clustering, error));
    TRY_OR_DONE(lloyd_run_placed(&placed, params, random, clustering, error));
    TRY_OR_DONE(labels_count_empty(clustering, rows->rows, &empty, error));
    if (empty > 0 || frame->space.metric == METRIC_COSINE) {
        centroids_normalise(&frame->space, &clustering->centroids);
        status = labels_assign_and_reseed(&placed, clustering, error);
    }
done:
    placed_rows_destroy(&placed);
    return status;
}

Status kmeans_fit(const Frame *frame, const Matrix *rows, const FitParams *params,
                  const Matrix *start, Clustering *clustering, Error *error) {
    *clustering = (Clustering){0};
    TRY(fit_check(params, &(DataShape){.n = rows->rows, .dim = rows->dim}, frame->space.metric,
                  error));
    TRY(ALLOCATE(clustering->labels, rows->rows, error));
    if (start) {
        TRY(copy_start(start, params->clusters, rows->dim, &clustering->centroids, error));
        centroids_normalise(&frame->space, &clustering->centroids);
    }
    Random random = random_stream(params->seed, "k-means fit", 0);
    if (is_minibatch(params))
        TRY(minibatch_fit(frame, rows, params, &random, clustering, error));
    else if (is_pq(params))
        TRY(pq_kmeans_fit(frame, rows, params, &random, clustering, error));
    else if (is_hierarchical(params) && !start) // given centroids leave nothing to split
        TRY(hierarchical_fit(frame, rows, params, &random, clustering, error));
    else
        return lloyd_fit(frame, rows, params, &random, clustering, error);
    return labels_assign_and_reseed(&(PlacedRows){frame, rows, NULL}, clustering, error);
}

Status kmeans_assign(const Frame *frame, const Matrix *rows, const Matrix *centroids,
                     int32_t *labels, Error *error) {
    Neighbours nearest = {.rows = rows->rows, .k = 1};
    nearest.ids = labels;
    TRY(ALLOCATE(nearest.distances, rows->rows, error));
    const Status status = labels_find(&(PlacedRows){frame, rows, NULL}, centroids, &nearest, error);
    free(nearest.distances);
    return status;
}
