// The gap statistic (Tibshirani, Walther and Hastie, 2001) chooses the number of clusters. Inertia
// falls with more clusters even in data that has none. The gap at k is how much further the
// logarithm of the inertia has fallen, from one cluster to k, than it does in uniform reference
// data.
//
// To keep the many fits cheap, they use a sample of the rows (gap_sample.c) on its leading
// principal axes. The inertia is measured at each k for that sample and for six references. The
// answer is the knee at which the gap stops rising (gap_curve.c). Without a knee, it is the elbow
// of the inertia, or 1 if the data shows no structure. docs/internals/kmeans-quality.md says how
// this departs from the paper.
#include "clustering/quality/gap.h"

#include "clustering/lloyd.h"
#include "clustering/quality/cluster_stats.h"
#include "clustering/quality/gap_sample.h"
#include "clustering/quality/quality.h"
#include "clustering/quality/ward.h"
#include "clustering/seeding.h"
#include "vectors/pca.h"

enum {
    REFERENCES = 6,
    MOST_AXES = 32,
    AXIS_ROUNDS = 10,
    USUAL_LIMIT = 128,
    HIGHEST_LIMIT = 512, // the limit is doubled up to this while the data shows more clusters
    LEAST_SAMPLE = 4096,
    SAMPLE_PER_CLUSTER = 20,
    STEP_DIVISOR = 50, // every k up to twice this is tried, and then steps of 2%
    LEAST_ITERATIONS = 2,
    ITERATIONS_TIMES_CLUSTERS = 100, // with few clusters, a merge needs more iterations
};

// An inertia below this fraction of a single cluster's is only rounding.
#define LEAST_INERTIA 1e-12

// In discrete data, columns with a rare value can cause a false knee with a gap of up to this.
#define WEAK_GAP 0.5

typedef struct {
    Device cpu;
    Metric metric;
    GapSample sample;
    Random random;
    GapCurve *curve;
    double *log_drops; // the fall in log inertia at each k: for the data, and then each reference
} GapStatistic;

static size_t next_clusters(size_t clusters, size_t limit) {
    return min_size(limit, clusters + max_size(1, clusters / STEP_DIVISOR));
}

static Status lay_out_points(size_t limit, GapCurve *curve, Error *error) {
    curve->count = 1;
    for (size_t clusters = 1; clusters < limit; clusters = next_clusters(clusters, limit))
        curve->count++;
    TRY(ALLOCATE(curve->points, curve->count, error));
    for (size_t i = 0, clusters = 1; i < curve->count; i++) {
        curve->points[i].clusters = clusters;
        clusters = next_clusters(clusters, limit);
    }
    return STATUS_OK;
}

// Records the mean inertia per sampled row under these labels, in all the original dimensions.
static Status measure_elbow(const GapStatistic *statistic, const int32_t *labels, GapPoint *point,
                            Error *error) {
    ClusterStats stats;
    const Status status =
        cluster_stats_measure(&statistic->cpu, &statistic->sample.rows, statistic->metric, labels,
                              point->clusters, &stats, error);
    for (size_t i = 0; status == STATUS_OK && i < stats.count; i++) {
        const ClusterSpread *spread = &stats.clusters[i];
        // Under cosine a centroid has unit length, while the members' mean has this length.
        const double length = sqrt(fmax(0, 1 - spread->within / (double)spread->size));
        const double inertia =
            statistic->metric == METRIC_COSINE ? 2 * spread->within / (1 + length) : spread->within;
        point->inertia += inertia / (double)statistic->sample.rows.rows;
    }
    cluster_stats_destroy(&stats);
    return status;
}

static Status run_lloyd(GapStatistic *statistic, const Frame *frame, const Matrix *rows,
                        Clustering *clustering, Error *error) {
    const FitParams params = {.max_iters = LEAST_ITERATIONS +
                                           ITERATIONS_TIMES_CLUSTERS / clustering->centroids.rows,
                              .bounds = BOUNDS_NONE}; // bounds do not pay in so few iterations
    return lloyd_run(frame, rows, &params, &statistic->random, clustering, error);
}

// Measures the fall in log inertia at each k. It starts from too many clusters, and merges them
// down by Ward's rule. A separate fit for each k would often leave a small cluster without a
// centroid, which would put the knee at too high a k.
static Status measure_curve(GapStatistic *statistic, const Matrix *rows, bool is_data,
                            GapPoint *points, size_t count, double *log_drops, Error *error) {
    const FitParams seeding = {.clusters = 3 * points[count - 1].clusters / 2,
                               .seeding = SEEDING_PLUS_PLUS};
    Frame frame;
    Clustering clustering = {0};
    Status status;
    TRY_OR_DONE(frame_create(&statistic->cpu, vectors_of(rows), METRIC_EUCLIDEAN, &frame, error));
    TRY_OR_DONE(ALLOCATE(clustering.labels, rows->rows, error));
    TRY_OR_DONE(seeding_choose(&(PlacedRows){&frame, rows, NULL}, &seeding, &statistic->random,
                               &clustering, error));
    TRY_OR_DONE(run_lloyd(statistic, &frame, rows, &clustering, error));
    const LabelledRows labelled = {rows, &clustering.centroids, clustering.labels,
                                   METRIC_EUCLIDEAN};
    for (size_t i = count; i-- > 0;) {
        TRY_OR_DONE(
            ward_merge(&statistic->cpu.cpu, &clustering, rows->rows, points[i].clusters, error));
        TRY_OR_DONE(run_lloyd(statistic, &frame, rows, &clustering, error));
        log_drops[i] = quality_inertia(&statistic->cpu.cpu, &labelled);
        if (is_data)
            TRY_OR_DONE(measure_elbow(statistic, clustering.labels, &points[i], error));
    }
    for (size_t i = count; i-- > 0;)
        log_drops[i] =
            log_drops[0] > 0 ? -log(fmax(log_drops[i] / log_drops[0], LEAST_INERTIA)) : 0;
done:
    clustering_destroy(&clustering);
    frame_destroy(&frame);
    return status;
}

// Projects the dithered sample onto its principal axes, and measures the curve there.
static Status measure_sample_curve(GapStatistic *statistic, bool is_data, GapPoint *points,
                                   size_t count, double *log_drops, Pca *pca, Error *error) {
    const Matrix *rows = &statistic->sample.dithered;
    TRY(pca_fit(&statistic->cpu.cpu, rows, statistic->metric, min_size(rows->dim, MOST_AXES),
                AXIS_ROUNDS, &statistic->random, pca, error));
    return measure_curve(statistic, &pca->projected, is_data, points, count, log_drops, error);
}

// Generates reference rows that are uniform in a box, with the data's variance along each axis.
static void generate_reference(const Matrix *projected, Random *random, Matrix *reference) {
    for (size_t d = 0; d < projected->dim; d++) {
        double squares = 0;
        for (size_t row = 0; row < projected->rows; row++)
            squares += (double)matrix_row(projected, row)[d] * matrix_row(projected, row)[d];
        const double half_width = sqrt(3 * squares / (double)projected->rows);
        for (size_t row = 0; row < projected->rows; row++)
            matrix_row(reference, row)[d] = (float)random_uniform(random, -half_width, half_width);
    }
}

static void find_gaps(const double *log_drops, GapCurve *curve) {
    for (size_t i = 0; i < curve->count; i++) {
        double mean = 0, squares = 0;
        for (size_t reference = 1; reference <= REFERENCES; reference++)
            mean += log_drops[reference * curve->count + i] / REFERENCES;
        for (size_t reference = 1; reference <= REFERENCES; reference++)
            squares += pow(log_drops[reference * curve->count + i] - mean, 2);
        curve->points[i].gap = log_drops[i] - mean;
        curve->points[i].error = sqrt(squares / (REFERENCES - 1) * (1 + 1.0 / REFERENCES));
    }
}

static Status measure_gaps(GapStatistic *statistic, Error *error) {
    GapCurve *curve = statistic->curve;
    Pca pca = {0};
    const Matrix *projected = &pca.projected;
    Matrix reference = {0};
    Status status;
    TRY_OR_DONE(ALLOCATE(statistic->log_drops, (1 + REFERENCES) * curve->count, error));
    TRY_OR_DONE(measure_sample_curve(statistic, true, curve->points, curve->count,
                                     statistic->log_drops, &pca, error));
    TRY_OR_DONE(matrix_create(projected->rows, projected->dim, &reference, error));
    for (size_t i = 1; i <= REFERENCES; i++) {
        generate_reference(projected, &statistic->random, &reference);
        TRY_OR_DONE(measure_curve(statistic, &reference, false, curve->points, curve->count,
                                  statistic->log_drops + i * curve->count, error));
    }
    find_gaps(statistic->log_drops, curve);
done:
    pca_destroy(&pca);
    matrix_destroy(&reference);
    return status;
}

static void shuffle_columns(Random *random, Matrix *rows) {
    for (size_t row = 1; row < rows->rows; row++) {
        for (size_t d = 0; d < rows->dim; d++) {
            float *other = matrix_row(rows, random_below(random, row + 1));
            SWAP(matrix_row(rows, row)[d], other[d]);
        }
    }
}

// Skewed columns, or unit length in few dimensions, also cause a gap. That gap survives shuffling
// each column separately, while the gap of real clusters does not. So this shuffles the dithered
// sample, in place, and tests whether the gap falls.
static Status has_structure(GapStatistic *statistic, const GapPoint *point, bool *structured,
                            Error *error) {
    *structured = false;
    if (!gap_is_significant(point->gap, point))
        return STATUS_OK;
    shuffle_columns(&statistic->random, &statistic->sample.dithered);
    GapPoint ends[] = {{.clusters = 1}, {.clusters = point->clusters}};
    double log_drops[COUNT_OF(ends)] = {0};
    Pca pca = {0};
    const Status status =
        measure_sample_curve(statistic, false, ends, COUNT_OF(ends), log_drops, &pca, error);
    pca_destroy(&pca);
    *structured = gap_is_significant(
        statistic->log_drops[point - statistic->curve->points] - log_drops[1], point);
    return status;
}

// The curve ends when each distinct row has its own cluster, and so cannot level off there. If the
// gap at that end is clearly the highest, it counts as the knee.
static const GapPoint *find_knee(const GapStatistic *statistic) {
    const GapPoint *knee = gap_find_knee(statistic->curve),
                   *last = gap_last_point(statistic->curve);
    const bool separate_points = last->clusters == statistic->sample.distinct &&
                                 last->gap > WEAK_GAP + (knee ? knee->gap : 0);
    return separate_points ? last : knee;
}

static Status choose_point(GapStatistic *statistic, Error *error) {
    GapCurve *curve = statistic->curve;
    const size_t limit = gap_last_point(curve)->clusters;
    const GapPoint *knee = find_knee(statistic);
    // A curve that steepens at its end has more clusters beyond the limit, unless a knee near the
    // limit explains the steepening.
    const bool has_more = (!knee || 2 * knee->clusters <= limit) && gap_steepens(curve);
    bool structured = false;
    if (knee && !has_more) {
        structured = !statistic->sample.has_copies || knee->gap > WEAK_GAP;
        if (!structured)
            TRY(has_structure(statistic, knee, &structured, error));
        curve->chosen = structured ? knee->clusters : 1;
        return STATUS_OK;
    }
    TRY(has_structure(statistic, gap_find_strongest(curve), &structured, error));
    if (!structured) {
        curve->chosen = knee ? knee->clusters : 1;
        return STATUS_OK;
    }
    curve->chosen = has_more ? limit : gap_find_elbow(curve);
    curve->by_elbow = !has_more;
    curve->at_limit = curve->chosen == limit && limit < statistic->sample.most_clusters;
    return STATUS_OK;
}

static Status choose_within(const Device *device, const Matrix *rows, Metric metric, size_t limit,
                            size_t seed, GapCurve *curve, Error *error) {
    GapStatistic statistic = {
        .cpu = *device, .metric = metric, .random = random_stream(seed, "gap", 0), .curve = curve};
    statistic.cpu.opencl = NULL; // the fits are many and tiny
    *curve = (GapCurve){
        .sampled = min_size(rows->rows, max_size(LEAST_SAMPLE, SAMPLE_PER_CLUSTER * limit))};
    Status status;
    TRY_OR_DONE(gap_sample_create(&statistic.cpu, rows, curve->sampled, &statistic.random,
                                  &statistic.sample, error));
    TRY_OR_DONE(lay_out_points(min_size(limit, statistic.sample.most_clusters), curve, error));
    TRY_OR_DONE(measure_gaps(&statistic, error));
    TRY_OR_DONE(choose_point(&statistic, error));
done:
    free(statistic.log_drops);
    gap_sample_destroy(&statistic.sample);
    return status;
}

Status gap_choose(const Device *device, const Matrix *rows, Metric metric, size_t most_clusters,
                  size_t seed, GapCurve *curve, Error *error) {
    *curve = (GapCurve){0};
    if (rows->rows == 0)
        return FAIL(error, STATUS_BAD_INPUT, "there are no rows to choose a number of clusters by");
    size_t limit = most_clusters ? most_clusters : clamp_size(rows->rows / 5, 10, USUAL_LIMIT);
    TRY(choose_within(device, rows, metric, limit, seed, curve, error));
    while (!most_clusters && curve->at_limit && limit < HIGHEST_LIMIT) {
        free(curve->points);
        limit = min_size(2 * limit, HIGHEST_LIMIT);
        TRY(choose_within(device, rows, metric, limit, seed, curve, error));
    }
    return STATUS_OK;
}
