// A row's silhouette is (b - a) / max(a, b), where a is its mean distance to the rest of its own
// cluster, and b is its least mean distance to another cluster (Rousseeuw, 1987).
//
// The exact mean silhouette takes quadratic time. On large data it is estimated from a sample of
// the rows, each compared with up to 256 members of its own and its nearest clusters. Those members
// come from all the rows: the silhouette within a subsample alone goes wrong once the subsample has
// only a few rows of each cluster.
#include "clustering/quality/silhouette.h"

#include "vectors/store.h"

// The most work for which the silhouette is exact, in dimensions compared. Each pair of rows also
// has an overhead of PAIR_WORK dimensions.
#define MOST_EXACT_WORK 0x1p33

enum {
    PAIR_WORK = 32,
    SAMPLE_VALUES = 2000000,
    LEAST_SAMPLE = 2000,
    MOST_SAMPLE = 8000,
    NEAR_CLUSTERS = 4, // the row's own cluster is usually one of them
    MOST_MEMBERS = 256,
};

typedef struct {
    size_t row, cluster;
    double silhouette;
} Judged;

typedef struct {
    const Shapes *shapes;
    bool exact;
    Judged *judged;
    Matrix centred;  // the sampled rows, in the form of summaries with a scatter of 0
    Neighbours near; // their nearest summaries
} Survey;

// A stratified sample: one row from each equal range of the rows sorted by cluster.
static void choose_rows(Survey *survey) {
    const Shapes *shapes = survey->shapes;
    const size_t count = survey->centred.rows, dim = shapes->rows.dim;
    Random random = random_stream(0, "silhouette rows", 0);
    for (size_t i = 0, cluster = 0; i < count; i++) {
        const size_t first = part_start(i, count, shapes->rows.rows),
                     end = part_start(i + 1, count, shapes->rows.rows);
        const int32_t *member = shapes->groups.members + first + random_below(&random, end - first);
        while (member >= shapes->clusters[cluster].members + shapes->clusters[cluster].size)
            cluster++;
        survey->judged[i] = (Judged){.row = (size_t)*member, .cluster = cluster};
        const float *row = matrix_row(&shapes->rows, *member);
        const double scale = shapes_scale(shapes, *member);
        float *centred = matrix_row(&survey->centred, i);
        for (size_t d = 0; d < dim; d++)
            centred[d] = (float)(row[d] * scale - shapes->space.centre[d]);
        centred[dim] = 0;
    }
}

static Status find_near_clusters(Survey *survey, Error *error) {
    const Shapes *shapes = survey->shapes;
    Frame frame;
    VectorStore summaries = {0};
    Status status;
    TRY_OR_DONE(
        frame_create(shapes->cpu, vectors_of(&shapes->summaries), METRIC_EUCLIDEAN, &frame, error));
    TRY_OR_DONE(vector_store_of_matrix(&frame, &shapes->summaries, &summaries, error));
    TRY_OR_DONE(neighbours_create(survey->centred.rows, min_size(NEAR_CLUSTERS, shapes->count),
                                  &survey->near, error));
    TRY_OR_DONE(vector_store_scan(&summaries, &survey->centred, NULL, &survey->near, error));
done:
    vector_store_destroy(&summaries);
    frame_destroy(&frame);
    return status;
}

static double distance_between(const Shapes *shapes, size_t a, size_t b) {
    const CpuKernels *kernels = &shapes->cpu->cpu;
    const float *first = matrix_row(&shapes->rows, a), *second = matrix_row(&shapes->rows, b);
    return sqrt(shapes->scales ? kernels->scaled_distance(first, shapes->scales[a], second,
                                                          shapes->scales[b], shapes->rows.dim)
                               : kernels->distance(first, second, shapes->rows.dim));
}

// A row's mean distance to a cluster's members: all of them, or evenly spaced ones. Each row starts
// at a different member, so that the sampling errors cancel.
static double mean_distance(const Survey *survey, size_t row, size_t cluster) {
    const Shape *shape = &survey->shapes->clusters[cluster];
    const size_t count = survey->exact ? shape->size : min_size(shape->size, MOST_MEMBERS);
    Random random = random_stream(row, "silhouette members", cluster);
    const size_t start = random_below(&random, shape->size);
    double sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += distance_between(survey->shapes, row,
                                shape->members[(i * shape->size + start) / count]);
    return sum / (double)count;
}

// Lowers `least` to the row's mean distance to another cluster, if that is less. The distance to
// the cluster's mean is a lower bound on it, which often saves computing it.
static void try_cluster(const Survey *survey, size_t i, size_t cluster, double *least) {
    const Shapes *shapes = survey->shapes;
    if (cluster == survey->judged[i].cluster ||
        shapes->cpu->cpu.distance(matrix_row(&survey->centred, i),
                                  matrix_row(&shapes->summaries, cluster),
                                  shapes->rows.dim) > *least * *least)
        return;
    *least = fmin(*least, mean_distance(survey, survey->judged[i].row, cluster));
}

static double judge(const Survey *survey, size_t i) {
    const Judged *judged = &survey->judged[i];
    const double size = (double)survey->shapes->clusters[judged->cluster].size;
    if (size == 1)
        return 0;
    const double own = mean_distance(survey, judged->row, judged->cluster) * size / (size - 1);
    const int32_t *near = survey->near.ids + i * survey->near.k;
    double other = INFINITY;
    if (survey->exact) {
        const size_t likeliest = (size_t)near[(size_t)near[0] == judged->cluster];
        try_cluster(survey, i, likeliest, &other);
        for (size_t cluster = 0; cluster < survey->shapes->count; cluster++)
            if (cluster != likeliest)
                try_cluster(survey, i, cluster, &other);
    } else {
        for (size_t rank = 0; rank < survey->near.k; rank++)
            try_cluster(survey, i, near[rank], &other);
    }
    return own == other ? 0 : (other - own) / fmax(own, other);
}

Status silhouette_measure(const Shapes *shapes, double *silhouette, size_t *rows, Error *error) {
    const size_t n = shapes->rows.rows, dim = shapes->rows.dim;
    const size_t sample = clamp_size(SAMPLE_VALUES / dim, LEAST_SAMPLE, MOST_SAMPLE);
    Survey survey = {.shapes = shapes,
                     .exact = n <= sample ||
                              (double)(n * n) * (double)(dim + PAIR_WORK) <= MOST_EXACT_WORK};
    const size_t count = survey.exact ? n : sample;
    Status status;
    TRY_OR_DONE(ALLOCATE(survey.judged, count, error));
    TRY_OR_DONE(matrix_create(count, dim + 1, &survey.centred, error));
    choose_rows(&survey);
    TRY_OR_DONE(find_near_clusters(&survey, error));
#pragma omp parallel for schedule(dynamic, 8)
    for (size_t i = 0; i < count; i++)
        survey.judged[i].silhouette = judge(&survey, i);
    double sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += survey.judged[i].silhouette;
    *silhouette = sum / (double)count;
    *rows = count;
done:
    free(survey.judged);
    matrix_destroy(&survey.centred);
    neighbours_destroy(&survey.near);
    return status;
}
