// The gap at k is how much further the logarithm of the inertia has fallen, from one cluster to k,
// than it does in uniform data. docs/kmeans-quality.md says how this departs from the paper.
#include "indices/kmeans/quality/gap.h"

#include "indices/kmeans/lloyd.h"
#include "indices/kmeans/principal.h"
#include "indices/kmeans/quality/quality.h"
#include "indices/kmeans/quality/shapes.h"
#include "indices/kmeans/quality/ward.h"
#include "indices/kmeans/seeding.h"

enum {
    REFERENCES = 6,
    MOST_AXES = 32,
    AXIS_ROUNDS = 10,
    USUAL_LIMIT = 128,
    LEAST_SAMPLE = 4096,
    SAMPLE_PER_CLUSTER = 20,
    STEP_DIVISOR = 50, // every number of clusters up to twice this, and then steps of 2%
    LEAST_ITERATIONS = 2,
    ITERATIONS_TIMES_CLUSTERS = 100, // a join disturbs few clusters more than many
};

// Below this share of the whole, an inertia is only rounding.
#define LEAST_INERTIA 1e-12

// A gap shows clusters if it passes the sum of these.
#define LEAST_GAP 0.05
#define LEAST_ERRORS 4

// The share of the curve's mean slope, over log k, that further clusters have to keep up.
#define LEAST_SLOPE 0.5

typedef struct {
    Device cpu;
    Metric metric;
    Matrix sample;
    Random random;
    GapCurve *curve;
    double *falls; // of the log inertia at each point: the data's, and then each reference's
} Study;

static size_t choose_limit(size_t rows, size_t most_clusters) {
    const size_t wanted = most_clusters ? most_clusters : clamp_size(rows / 5, 10, USUAL_LIMIT);
    return clamp_size(wanted, 1, rows / 2);
}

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

// The inertia of a sampled row under these labels, in all its dimensions.
static Status measure_elbow(const Study *study, const int32_t *labels, GapPoint *point,
                            Error *error) {
    Shapes shapes;
    const Status status = shapes_measure(&study->cpu, &study->sample, study->metric, labels,
                                         point->clusters, &shapes, error);
    for (size_t i = 0; status == STATUS_OK && i < shapes.count; i++) {
        const Shape *shape = &shapes.clusters[i];
        // Under cosine a centroid has unit length, and the mean of unit vectors has this.
        const double length = sqrt(fmax(0, 1 - shape->within / (double)shape->size));
        const double inertia =
            study->metric == METRIC_COSINE ? 2 * shape->within / (1 + length) : shape->within;
        point->inertia += inertia / (double)study->sample.rows;
    }
    shapes_destroy(&shapes);
    return status;
}

static Status settle(Study *study, const Frame *frame, const Matrix *rows, Clustering *clustering,
                     Error *error) {
    const FitParams params = {.max_iters = LEAST_ITERATIONS +
                                           ITERATIONS_TIMES_CLUSTERS / clustering->centroids.rows,
                              .bounds = BOUNDS_NONE}; // so short a run would not repay them
    return lloyd_run(frame, rows, &params, &study->random, clustering, error);
}

// Starts from too many clusters and joins them. A fit of its own for each number would often leave
// a small cluster without a centroid, and so put the bend of the curve too late.
static Status trace(Study *study, const Matrix *rows, bool is_data, double *falls, Error *error) {
    GapPoint *points = study->curve->points;
    const size_t count = study->curve->count;
    const FitParams seeding = {.clusters = 3 * points[count - 1].clusters / 2,
                               .seeding = SEEDING_PLUS_PLUS};
    Frame frame;
    Clustering clustering = {0};
    Status status;
    TRY_OR_DONE(frame_create(&study->cpu, rows, METRIC_EUCLIDEAN, &frame, error));
    TRY_OR_DONE(ALLOCATE(clustering.labels, rows->rows, error));
    TRY_OR_DONE(seeding_choose(&frame, rows, &seeding, &study->random, &clustering, error));
    TRY_OR_DONE(settle(study, &frame, rows, &clustering, error));
    const Labelled labelled = {rows, &clustering.centroids, clustering.labels, METRIC_EUCLIDEAN};
    for (size_t i = count; i-- > 0;) {
        TRY_OR_DONE(ward_join(&study->cpu.cpu, &clustering, rows->rows, points[i].clusters, error));
        TRY_OR_DONE(settle(study, &frame, rows, &clustering, error));
        falls[i] = quality_inertia(&study->cpu.cpu, &labelled);
        if (is_data)
            TRY_OR_DONE(measure_elbow(study, clustering.labels, &points[i], error));
    }
    for (size_t i = count; i-- > 0;)
        falls[i] = falls[0] > 0 ? -log(fmax(falls[i] / falls[0], LEAST_INERTIA)) : 0;
done:
    clustering_destroy(&clustering);
    frame_destroy(&frame);
    return status;
}

// Uniform in a box, with the variance that the projected rows have along each axis.
static void draw_reference(const Matrix *projected, Random *random, Matrix *reference) {
    for (size_t d = 0; d < projected->dim; d++) {
        double squares = 0;
        for (size_t row = 0; row < projected->rows; row++)
            squares += (double)matrix_row(projected, row)[d] * matrix_row(projected, row)[d];
        const double reach = sqrt(3 * squares / (double)projected->rows);
        for (size_t row = 0; row < projected->rows; row++)
            matrix_row(reference, row)[d] = (float)random_uniform(random, -reach, reach);
    }
}

static void find_gaps(const double *falls, GapCurve *curve) {
    for (size_t i = 0; i < curve->count; i++) {
        double mean = 0, squares = 0;
        for (size_t reference = 1; reference <= REFERENCES; reference++)
            mean += falls[reference * curve->count + i] / REFERENCES;
        for (size_t reference = 1; reference <= REFERENCES; reference++)
            squares += pow(falls[reference * curve->count + i] - mean, 2);
        curve->points[i].gap = falls[i] - mean;
        curve->points[i].error = sqrt(squares / (REFERENCES - 1) * (1 + 1.0 / REFERENCES));
    }
}

// The highest point of the curve once it is tilted, among those that show clusters at all. The tilt
// keeps the choice at the bend, where the curve goes on creeping up beyond it.
static void choose_point(GapCurve *curve) {
    const GapPoint *last = &curve->points[curve->count - 1];
    double highest = 0, best = 0;
    for (const GapPoint *point = curve->points; point <= last; point++)
        highest = point->gap > highest ? point->gap : highest;
    curve->chosen = 1;
    for (const GapPoint *point = curve->points + 1; point <= last; point++) {
        const double tilted = point->gap - LEAST_SLOPE * highest * log((double)point->clusters) /
                                               log((double)last->clusters);
        if (tilted > best && point->gap > LEAST_GAP + LEAST_ERRORS * point->error) {
            best = tilted;
            curve->chosen = point->clusters;
        }
    }
    curve->at_limit = curve->chosen > 1 && curve->chosen == last->clusters;
}

Status gap_choose(const Device *device, const Matrix *rows, Metric metric, size_t most_clusters,
                  size_t seed, GapCurve *curve, Error *error) {
    const size_t limit = choose_limit(rows->rows, most_clusters);
    *curve = (GapCurve){
        .sampled = min_size(rows->rows, max_size(LEAST_SAMPLE, SAMPLE_PER_CLUSTER * limit))};
    if (rows->rows == 0)
        return FAIL(error, STATUS_BAD_INPUT, "there are no rows to choose a number of clusters by");
    Study study = {
        .cpu = *device, .metric = metric, .random = random_stream(seed, "gap", 0), .curve = curve};
    study.cpu.opencl = NULL; // the fits are many and tiny
    Principal principal = {0};
    const Matrix *projected = &principal.projected;
    Matrix reference = {0};
    Status status;
    TRY_OR_DONE(lay_out_points(limit, curve, error));
    TRY_OR_DONE(ALLOCATE(study.falls, (1 + REFERENCES) * curve->count, error));
    TRY_OR_DONE(matrix_sample(rows, curve->sampled, &study.random, &study.sample, error));
    TRY_OR_DONE(principal_find(&device->cpu, &study.sample, metric, min_size(rows->dim, MOST_AXES),
                               AXIS_ROUNDS, &study.random, &principal, error));
    TRY_OR_DONE(trace(&study, projected, true, study.falls, error));
    TRY_OR_DONE(matrix_create(projected->rows, projected->dim, &reference, error));
    for (size_t i = 1; i <= REFERENCES; i++) {
        draw_reference(projected, &study.random, &reference);
        TRY_OR_DONE(trace(&study, &reference, false, study.falls + i * curve->count, error));
    }
    find_gaps(study.falls, curve);
    choose_point(curve);
done:
    free(study.falls);
    matrix_destroy(&study.sample);
    principal_destroy(&principal);
    matrix_destroy(&reference);
    return status;
}
