// The generator `correlated`: well-separated flat clusters. A cluster spreads widely along some
// random axes and narrowly along the rest. In each group of columns, some are then mixed with the
// group's first, so that the dimensions are correlated.
#include "datasets/clusters.h"

#include "base/memory.h"

#include <math.h>

typedef struct {
    GeneratorParams common;
    ClusterSizes sizes;
    double scale, separation, deviation_min, deviation_max, minor_ratio, rho, coefficient_range;
    size_t major_axes, group_size, followers;
} CorrelatedParams;

static double auto_major_axes(const void *params, const DataShape *shape) {
    (void)shape;
    const size_t dim = ((const GeneratorParams *)params)->dim;
    return (double)min_size(dim, max_size(3, dim / 2));
}

static const Param entries[] = {
    GENERATOR_PARAMS,
    CLUSTER_SIZE_PARAMS(CorrelatedParams),
    CONSTANT(CorrelatedParams, scale, 2,
             "Each coordinate of a cluster's centre is uniform within ±S, where S = scale · √dim"),
    CONSTANT(CorrelatedParams, separation, 0.8,
             "The minimum distance between centres, as a multiple of S (see scale)"),
    CONSTANT(CorrelatedParams, deviation_min, 0.03,
             "The lowest standard deviation of a cluster, as a multiple of S"),
    CONSTANT(CorrelatedParams, deviation_max, 0.1,
             "The highest standard deviation of a cluster, as a multiple of S"),
    {PARAM(CorrelatedParams, major_axes, PARAM_INTEGER, STAGE_DATA), .most = MAX_DIM,
     .automatic = auto_major_axes, .automatic_help = "max(3, dim/2)",
     .help = "The number of random axes along which a cluster has its full standard deviation"},
    {PARAM(CorrelatedParams, minor_ratio, PARAM_REAL, STAGE_DATA), .most = 1,
     .fallback.number = 0.1,
     .help = "The standard deviation along the other axes, as a share of the full one"},
    {PARAM(CorrelatedParams, group_size, PARAM_INTEGER, STAGE_DATA), .least = 1, .most = MAX_DIM,
     .fallback.number = 8, .help = "Dimensions are correlated within groups of this size"},
    {PARAM(CorrelatedParams, followers, PARAM_INTEGER, STAGE_DATA), .most = MAX_DIM,
     .fallback.number = 4,
     .help = "How many dimensions of each full group, called followers, are mixed with its first"},
    {PARAM(CorrelatedParams, rho, PARAM_REAL, STAGE_DATA), .most = 1, .fallback.number = 0.5,
     .help = "The strength of the correlation: a follower becomes rho · coefficient · first + (1 − "
             "rho) · itself"},
    CONSTANT(CorrelatedParams, coefficient_range, 2,
             "Each follower's coefficient is uniform within ± this value"),
};

static Status check(const void *params, Error *error) {
    const CorrelatedParams *correlated = params;
    if (correlated->major_axes > correlated->common.dim)
        return FAIL(error, STATUS_BAD_INPUT, "major_axes %zu is more than dim %zu; lower it",
                    correlated->major_axes, correlated->common.dim);
    if (correlated->followers >= correlated->group_size)
        return FAIL(error, STATUS_BAD_INPUT, "followers %zu must be below group_size %zu",
                    correlated->followers, correlated->group_size);
    TRY(check_order("weight", correlated->sizes.weight_min, correlated->sizes.weight_max, error));
    return check_order("deviation", correlated->deviation_min, correlated->deviation_max, error);
}

typedef struct {
    Matrix centres, deviations; // clusters x dim
    double *coefficients;       // one a column
} Model;

static Status draw_model(const CorrelatedParams *params, Model *model, Error *error) {
    const size_t dim = params->common.dim;
    const double range = params->scale * sqrt((double)dim);
    TRY(cluster_centres(&params->common, dim, range, params->separation * range, &model->centres,
                        error));
    TRY(matrix_create(params->common.clusters, dim, &model->deviations, error));
    TRY(ALLOCATE(model->coefficients, dim, error));
    Random random = random_stream(params->common.seed, "model", 0);
    for (size_t cluster = 0; cluster < params->common.clusters; cluster++) {
        const double deviation =
            range * random_uniform(&random, params->deviation_min, params->deviation_max);
        for (size_t d = 0, majors_left = params->major_axes; d < dim; d++) {
            const bool major = random_below(&random, dim - d) < majors_left;
            majors_left -= major;
            matrix_row(&model->deviations, cluster)[d] =
                (float)(major ? deviation : deviation * params->minor_ratio);
        }
    }
    for (size_t d = 0; d < dim; d++)
        model->coefficients[d] =
            random_uniform(&random, -params->coefficient_range, params->coefficient_range);
    return STATUS_OK;
}

static void draw_row(const CorrelatedParams *params, const Model *model, size_t cluster, size_t row,
                     float *values) {
    const size_t dim = params->common.dim;
    Random random = random_stream(params->common.seed, "row", row);
    for (size_t d = 0; d < dim; d++)
        values[d] = (float)(matrix_row(&model->centres, cluster)[d] +
                            matrix_row(&model->deviations, cluster)[d] * random_normal(&random));
    for (size_t first = 0; first + params->group_size <= dim; first += params->group_size)
        for (size_t d = first + 1; d <= first + params->followers; d++)
            values[d] = (float)(params->rho * model->coefficients[d] * values[first] +
                                (1 - params->rho) * values[d]);
}

static Status label(const void *params, int32_t **labels, Error *error) {
    const CorrelatedParams *correlated = params;
    return cluster_labels(&correlated->common, &correlated->sizes, labels, error);
}

static Status fill(const void *params, Matrix *base, Error *error) {
    const CorrelatedParams *correlated = params;
    int32_t *labels = NULL;
    Model model = {0};
    Status status;
    TRY_OR_DONE(draw_model(correlated, &model, error));
    TRY_OR_DONE(label(params, &labels, error));
#pragma omp parallel for
    for (size_t row = 0; row < base->rows; row++)
        draw_row(correlated, &model, labels[row], row, matrix_row(base, row));
done:
    free(labels);
    matrix_destroy(&model.centres);
    matrix_destroy(&model.deviations);
    free(model.coefficients);
    return status;
}

const Generator correlated_generator = {
    .name = "correlated",
    .help = "Well-separated flat clusters, with correlated dimensions.",
    .params = PARAM_TABLE(CorrelatedParams, entries),
    .check = check,
    .fill = fill,
    .label = label,
};
