#include "harness/suites/kmeans/verify.h"

#include "datasets/reference.h"
#include "indices/index.h"

#include <float.h>
#include <math.h>

// Tolerances, as shares of a length: how far a centroid may lie outside the ball around the rows,
// which lets a method move apart the halves of a cluster that it splits; and how far from its mean.
#define OUTSIDE_SHARE 0.01
#define MEAN_SHARE 1e-4

static double length_of(const float *vector, size_t dim) {
    return sqrt(-reference_distance(METRIC_IP, vector, vector, dim));
}

// A ball around the first row that holds all rows holds their means too.
static double enclosing_radius(const LabelledRows *labelled) {
    if (labelled->metric != METRIC_EUCLIDEAN)
        return INFINITY;
    const Matrix *rows = labelled->rows;
    double farthest = 0;
#pragma omp parallel for reduction(max : farthest)
    for (size_t row = 0; row < rows->rows; row++) {
        const double squared =
            reference_distance(METRIC_EUCLIDEAN, rows->values, matrix_row(rows, row), rows->dim);
        if (squared > farthest)
            farthest = squared;
    }
    return sqrt(farthest) + OUTSIDE_SHARE * (sqrt(farthest) + length_of(rows->values, rows->dim));
}

Status verify_centroids(const LabelledRows *labelled, Error *error) {
    const Matrix *centroids = labelled->centroids;
    const double radius = enclosing_radius(labelled);
    for (size_t cluster = 0; cluster < centroids->rows; cluster++) {
        const double distance =
            sqrt(reference_distance(METRIC_EUCLIDEAN, labelled->rows->values,
                                    matrix_row(centroids, cluster), centroids->dim));
        if (!isfinite(distance))
            return FAIL(error, STATUS_WRONG, "centroid %zu is not finite, or was never written",
                        cluster);
        if (distance > radius)
            return FAIL(error, STATUS_WRONG,
                        "centroid %zu is no mean of rows: it is %.6g from row 0, and all rows are "
                        "within %.6g",
                        cluster, distance, radius);
    }
    return STATUS_OK;
}

Status nearest_labels(const Device *cpu, const LabelledRows *labelled, int32_t **labels,
                      Error *error) {
    Neighbours nearest = {0};
    Status status = neighbours_create(labelled->rows->rows, 1, &nearest, error);
    if (status == STATUS_OK)
        status = exact_search(
            &(IndexInput){cpu, vectors_of(labelled->centroids), .metric = labelled->metric},
            labelled->rows, &nearest, error);
    *labels = nearest.ids;
    nearest.ids = NULL;
    neighbours_destroy(&nearest);
    return status;
}

// Under cosine, rounding a centroid to unit length turns it a little.
static bool is_farther(const LabelledRows *labelled, size_t row, int32_t nearest) {
    const float *values = matrix_row(labelled->rows, row);
    const size_t dim = labelled->rows->dim;
    const Measurement own = reference_measure(
        labelled->metric, values, matrix_row(labelled->centroids, labelled->labels[row]), dim);
    const double least =
        reference_distance(labelled->metric, values, matrix_row(labelled->centroids, nearest), dim);
    const double turn =
        labelled->metric == METRIC_COSINE ? 4 * FLT_EPSILON * sqrt(own.distance) : 0;
    return own.distance > least + 2 * own.rounding + turn;
}

static Status check_range(const LabelledRows *labelled, Error *error) {
    for (size_t row = 0; row < labelled->rows->rows; row++)
        if ((size_t)labelled->labels[row] >= labelled->centroids->rows)
            return FAIL(error, STATUS_WRONG, "row %zu got the label %d, and there are %zu clusters",
                        row, labelled->labels[row], labelled->centroids->rows);
    return STATUS_OK;
}

Status verify_labels(const Device *cpu, const LabelledRows *labelled, Error *error) {
    TRY(check_range(labelled, error));
    int32_t *nearest = NULL;
    Status status = nearest_labels(cpu, labelled, &nearest, error);
    for (size_t row = 0; status == STATUS_OK && row < labelled->rows->rows; row++)
        if (labelled->labels[row] != nearest[row] && is_farther(labelled, row, nearest[row]))
            status =
                FAIL(error, STATUS_WRONG, "row %zu got the label %d, and centroid %d is nearer",
                     row, labelled->labels[row], nearest[row]);
    free(nearest);
    return status;
}

// Writes the mean of one cluster's rows, and returns their mean length.
static double find_mean(const LabelledRows *labelled, const int32_t *members, size_t count,
                        double *mean) {
    const size_t dim = labelled->rows->dim;
    double lengths = 0;
    for (size_t d = 0; d < dim; d++)
        mean[d] = 0;
    for (size_t i = 0; i < count; i++) {
        const float *row = matrix_row(labelled->rows, members[i]);
        const double length = length_of(row, dim);
        const double scale = labelled->metric == METRIC_COSINE && length > 0 ? 1 / length : 1;
        for (size_t d = 0; d < dim; d++)
            mean[d] += scale * row[d] / (double)count;
        lengths += scale * length / (double)count;
    }
    return lengths;
}

// Under cosine only the mean's direction counts.
static double distance_to_mean(Metric metric, const float *centroid, const double *mean,
                               size_t dim) {
    double squared_length = 0, sum = 0;
    for (size_t d = 0; d < dim; d++)
        squared_length += mean[d] * mean[d];
    const double scale = metric == METRIC_COSINE ? sqrt(squared_length) : 1;
    for (size_t d = 0; d < dim; d++)
        sum += (scale * centroid[d] - mean[d]) * (scale * centroid[d] - mean[d]);
    return sqrt(sum);
}

// Rows far from the origin are long however close together they lie, so their radius counts too.
Status verify_means(const LabelledRows *labelled, Error *error) {
    const double radius = enclosing_radius(labelled);
    const Matrix *centroids = labelled->centroids;
    Groups clusters = {0};
    double *mean = NULL;
    Status status;
    TRY_OR_DONE(groups_create(centroids->rows, labelled->rows->rows, &clusters, error));
    TRY_OR_DONE(ALLOCATE(mean, centroids->dim, error));
    groups_fill(&clusters, labelled->labels, labelled->rows->rows);
    for (size_t cluster = 0; cluster < clusters.count; cluster++) {
        const double length = find_mean(labelled, group_members(&clusters, cluster),
                                        group_size(&clusters, cluster), mean);
        const double distance = distance_to_mean(labelled->metric, matrix_row(centroids, cluster),
                                                 mean, centroids->dim);
        if (length > 0 && distance > MEAN_SHARE * fmin(length, radius))
            TRY_OR_DONE(FAIL(error, STATUS_WRONG,
                             "the fit came to rest, but centroid %zu is %.6g from its rows' mean",
                             cluster, distance));
    }
done:
    groups_destroy(&clusters);
    free(mean);
    return status;
}
