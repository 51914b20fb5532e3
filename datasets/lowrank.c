// The generator `lowrank`: tight clusters are drawn in a few dimensions, and a random matrix maps
// them into many, where a little noise is added. Like real embeddings, the data then has a far
// lower intrinsic dimension than it has columns.
#include "datasets/clusters.h"

#include "base/memory.h"

#include <math.h>

enum { USUAL_RANK = 16, MOST_RANK = 1024 };

typedef struct {
    GeneratorParams common;
    size_t rank;
    double scale, separation, deviation, noise;
} LowRankParams;

static double auto_rank(const void *params, const DataShape *shape) {
    (void)shape;
    return (double)min_size(USUAL_RANK, ((const GeneratorParams *)params)->dim);
}

static const Param entries[] = {
    GENERATOR_PARAMS,
    {PARAM(LowRankParams, rank, PARAM_INTEGER, STAGE_DATA), .least = 1, .most = MOST_RANK,
     .automatic = auto_rank, .automatic_help = "min(16, dim)",
     .help = "The number of dimensions that the clusters are drawn in, before the mapping to dim"},
    CONSTANT(LowRankParams, scale, 3,
             "Each coordinate of a cluster's centre is uniform within ±S, where S = scale · √rank"),
    CONSTANT(LowRankParams, separation, 0.5,
             "The minimum distance between centres, as a multiple of S (see scale)"),
    CONSTANT(LowRankParams, deviation, 0.3, "The standard deviation of every cluster"),
    CONSTANT(LowRankParams, noise, 0.01,
             "The standard deviation of the noise that is added after the mapping"),
};

static Status check(const void *params, Error *error) {
    const LowRankParams *lowrank = params;
    if (lowrank->rank > lowrank->common.dim)
        return FAIL(error, STATUS_BAD_INPUT, "rank %zu is more than dim %zu; lower it",
                    lowrank->rank, lowrank->common.dim);
    return STATUS_OK;
}

static double dot(const double *a, const double *b, size_t count) {
    double sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += a[i] * b[i];
    return sum;
}

// `dim` columns of `rank` normal values. As in the published data only the first `rank` columns are
// orthonormalised, so the mapping is no rotation.
static void draw_mapping(const LowRankParams *params, double *columns) {
    const size_t rank = params->rank;
    Random random = random_stream(params->common.seed, "mapping", 0);
    for (size_t i = 0; i < params->common.dim * rank; i++)
        columns[i] = random_normal(&random);
    for (double *column = columns; column < columns + rank * rank; column += rank) {
        for (const double *earlier = columns; earlier < column; earlier += rank) {
            const double overlap = dot(column, earlier, rank);
            for (size_t i = 0; i < rank; i++)
                column[i] -= overlap * earlier[i];
        }
        const double length = sqrt(dot(column, column, rank));
        for (size_t i = 0; i < rank; i++)
            column[i] /= length;
    }
}

static void draw_row(const LowRankParams *params, const double *mapping, const float *centre,
                     size_t row, float *values) {
    Random random = random_stream(params->common.seed, "row", row);
    double point[MOST_RANK];
    for (size_t i = 0; i < params->rank; i++)
        point[i] = centre[i] + params->deviation * random_normal(&random);
    for (size_t d = 0; d < params->common.dim; d++)
        values[d] = (float)(dot(point, mapping + d * params->rank, params->rank) +
                            params->noise * random_normal(&random));
}

static Status label(const void *params, int32_t **labels, Error *error) {
    return cluster_labels(params, NULL, labels, error);
}

static Status fill(const void *params, Matrix *base, Error *error) {
    const LowRankParams *lowrank = params;
    const double range = lowrank->scale * sqrt((double)lowrank->rank);
    int32_t *labels = NULL;
    double *mapping = NULL;
    Matrix centres = {0};
    Status status;
    TRY_OR_DONE(cluster_centres(&lowrank->common, lowrank->rank, range, lowrank->separation * range,
                                &centres, error));
    TRY_OR_DONE(label(params, &labels, error));
    TRY_OR_DONE(ALLOCATE(mapping, base->dim * lowrank->rank, error));
    draw_mapping(lowrank, mapping);
#pragma omp parallel for
    for (size_t row = 0; row < base->rows; row++)
        draw_row(lowrank, mapping, matrix_row(&centres, labels[row]), row, matrix_row(base, row));
done:
    free(labels);
    free(mapping);
    matrix_destroy(&centres);
    return status;
}

const Generator lowrank_generator = {
    .name = "lowrank",
    .help = "Tight clusters of equal size in a few dimensions, mapped linearly into many.",
    .params = PARAM_TABLE(LowRankParams, entries),
    .check = check,
    .fill = fill,
    .label = label,
};
