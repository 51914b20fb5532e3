// The generator `gaussian`: round clusters of uneven size. Centres are drawn uniformly, each
// cluster draws one standard deviation, and each point is its centre plus normal noise of that
// deviation.
#include "datasets/clusters.h"

#include <stdlib.h>

typedef struct {
    GeneratorParams common;
    ClusterSizes sizes;
    double centre_range, deviation_min, deviation_max;
} GaussianParams;

static const Param entries[] = {
    GENERATOR_PARAMS,
    CLUSTER_SIZE_PARAMS(GaussianParams),
    CONSTANT(GaussianParams, centre_range, 7.5,
             "Each coordinate of a cluster's centre is uniform within ± this value"),
    CONSTANT(GaussianParams, deviation_min, 0.5, "The lowest standard deviation of a cluster"),
    CONSTANT(GaussianParams, deviation_max, 2.5, "The highest standard deviation of a cluster"),
};

static Status check(const void *params, Error *error) {
    const GaussianParams *gaussian = params;
    TRY(check_order("weight", gaussian->sizes.weight_min, gaussian->sizes.weight_max, error));
    return check_order("deviation", gaussian->deviation_min, gaussian->deviation_max, error);
}

static void draw_row(const GaussianParams *params, const Matrix *centres, size_t cluster,
                     size_t row, float *values) {
    Random of_cluster = random_stream(params->common.seed, "deviation", cluster);
    const double deviation =
        random_uniform(&of_cluster, params->deviation_min, params->deviation_max);
    Random random = random_stream(params->common.seed, "row", row);
    for (size_t d = 0; d < centres->dim; d++)
        values[d] = (float)(matrix_row(centres, cluster)[d] + deviation * random_normal(&random));
}

static Status label(const void *params, int32_t **labels, Error *error) {
    const GaussianParams *gaussian = params;
    return cluster_labels(&gaussian->common, &gaussian->sizes, labels, error);
}

static Status fill(const void *params, Matrix *base, Error *error) {
    const GaussianParams *gaussian = params;
    int32_t *labels = NULL;
    Matrix centres = {0};
    Status status;
    TRY_OR_DONE(
        cluster_centres(&gaussian->common, base->dim, gaussian->centre_range, 0, &centres, error));
    TRY_OR_DONE(label(params, &labels, error));
#pragma omp parallel for
    for (size_t row = 0; row < base->rows; row++)
        draw_row(gaussian, &centres, labels[row], row, matrix_row(base, row));
done:
    free(labels);
    matrix_destroy(&centres);
    return status;
}

const Generator gaussian_generator = {
    .name = "gaussian",
    .help = "Round clusters of uneven size and spread.",
    .params = PARAM_TABLE(GaussianParams, entries),
    .check = check,
    .fill = fill,
    .label = label,
};
