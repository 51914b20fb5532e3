// The gap at k is how much further the logarithm of the inertia has fallen, from one cluster to k,
// than it does in uniform data. docs/internals/kmeans-quality.md says how this departs from the
// paper.
#include "clustering/quality/gap.h"

#include "clustering/lloyd.h"
#include "clustering/principal.h"
#include "clustering/quality/gap_sample.h"
#include "clustering/quality/quality.h"
#include "clustering/quality/shapes.h"
#include "clustering/quality/ward.h"
#include "clustering/seeding.h"

enum {
    REFERENCES = 6,
    MOST_AXES = 32,
    AXIS_ROUNDS = 10,
    USUAL_LIMIT = 128,
    HIGHEST_LIMIT = 512, // to which that is raised while the data shows more clusters
    LEAST_SAMPLE = 4096,
    SAMPLE_PER_CLUSTER = 20,
    STEP_DIVISOR = 50, // every number of clusters up to twice this, and then steps of 2%
    LEAST_ITERATIONS = 2,
    ITERATIONS_TIMES_CLUSTERS = 100, // a join disturbs few clusters more than many
};

// Below this share of the whole, an inertia is only rounding.
#define LEAST_INERTIA 1e-12

// In discrete data, columns with a rare value can make a bend with a gap of up to this.
#define WEAK_GAP 0.5

typedef struct {
    Device cpu;
    Metric metric;
    GapSample sample;
    Random random;
    GapCurve *curve;
    double *falls; // of the log inertia at each point: the data's, and then each reference's
} Study;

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
    const Status status = shapes_measure(&study->cpu, &study->sample.rows, study->metric, labels,
                                         point->clusters, &shapes, error);
    for (size_t i = 0; status == STATUS_OK && i < shapes.count; i++) {
        const Shape *shape = &shapes.clusters[i];
        // Under cosine a centroid has unit length, and the mean of unit vectors has this.
        const double length = sqrt(fmax(0, 1 - shape->within / (double)shape->size));
        const double inertia =
            study->metric == METRIC_COSINE ? 2 * shape->within / (1 + length) : shape->within;
        point->inertia += inertia / (double)study->sample.rows.rows;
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
static Status trace(Study *study, const Matrix *rows, bool is_data, GapPoint *points, size_t count,
                    double *falls, Error *error) {
    const FitParams seeding = {.clusters = 3 * points[count - 1].clusters / 2,
                               .seeding = SEEDING_PLUS_PLUS};
    Frame frame;
    Clustering clustering = {0};
    Status status;
    TRY_OR_DONE(frame_create(&study->cpu, vectors_of(rows), METRIC_EUCLIDEAN, &frame, error));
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

// Projects the dithered sample onto its principal axes, and traces that.
static Status trace_sample(Study *study, bool is_data, GapPoint *points, size_t count,
                           double *falls, Principal *principal, Error *error) {
    const Matrix *rows = &study->sample.dithered;
    TRY(principal_find(&study->cpu.cpu, rows, study->metric, min_size(rows->dim, MOST_AXES),
                       AXIS_ROUNDS, &study->random, principal, error));
    return trace(study, &principal->projected, is_data, points, count, falls, error);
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

static Status measure_gaps(Study *study, Error *error) {
    GapCurve *curve = study->curve;
    Principal principal = {0};
    const Matrix *projected = &principal.projected;
    Matrix reference = {0};
    Status status;
    TRY_OR_DONE(ALLOCATE(study->falls, (1 + REFERENCES) * curve->count, error));
    TRY_OR_DONE(
        trace_sample(study, true, curve->points, curve->count, study->falls, &principal, error));
    TRY_OR_DONE(matrix_create(projected->rows, projected->dim, &reference, error));
    for (size_t i = 1; i <= REFERENCES; i++) {
        draw_reference(projected, &study->random, &reference);
        TRY_OR_DONE(trace(study, &reference, false, curve->points, curve->count,
                          study->falls + i * curve->count, error));
    }
    find_gaps(study->falls, curve);
done:
    principal_destroy(&principal);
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

// Skewed columns, and unit length in few dimensions, give a gap too. Unlike a structure of the
// rows, they keep it when each column is shuffled, which this does to the dithered sample.
static Status has_structure(Study *study, const GapPoint *point, bool *structured, Error *error) {
    *structured = false;
    if (!gap_is_significant(point->gap, point))
        return STATUS_OK;
    shuffle_columns(&study->random, &study->sample.dithered);
    GapPoint ends[] = {{.clusters = 1}, {.clusters = point->clusters}};
    double falls[COUNT_OF(ends)] = {0};
    Principal principal = {0};
    const Status status =
        trace_sample(study, false, ends, COUNT_OF(ends), falls, &principal, error);
    principal_destroy(&principal);
    *structured = gap_is_significant(study->falls[point - study->curve->points] - falls[1], point);
    return status;
}

// With a cluster for each distinct row the curve ends, and cannot show that it would level off.
static const GapPoint *find_bend(const Study *study) {
    const GapPoint *bend = gap_find_bend(study->curve), *last = gap_last_point(study->curve);
    const bool separate_points =
        last->clusters == study->sample.distinct && last->gap > WEAK_GAP + (bend ? bend->gap : 0);
    return separate_points ? last : bend;
}

static Status choose_point(Study *study, Error *error) {
    GapCurve *curve = study->curve;
    const size_t limit = gap_last_point(curve)->clusters;
    const GapPoint *bend = find_bend(study);
    // A bend near the limit is what the curve grew steeper for.
    const bool has_more = (!bend || 2 * bend->clusters <= limit) && gap_steepens(curve);
    bool structured = false;
    if (bend && !has_more) {
        structured = !study->sample.has_copies || bend->gap > WEAK_GAP;
        if (!structured)
            TRY(has_structure(study, bend, &structured, error));
        curve->chosen = structured ? bend->clusters : 1;
        return STATUS_OK;
    }
    TRY(has_structure(study, gap_find_strongest(curve), &structured, error));
    if (!structured) {
        curve->chosen = bend ? bend->clusters : 1;
        return STATUS_OK;
    }
    curve->chosen = has_more ? limit : gap_find_elbow(curve);
    curve->by_elbow = !has_more;
    curve->at_limit = curve->chosen == limit && limit < study->sample.most_clusters;
    return STATUS_OK;
}

static Status choose_within(const Device *device, const Matrix *rows, Metric metric, size_t limit,
                            size_t seed, GapCurve *curve, Error *error) {
    Study study = {
        .cpu = *device, .metric = metric, .random = random_stream(seed, "gap", 0), .curve = curve};
    study.cpu.opencl = NULL; // the fits are many and tiny
    *curve = (GapCurve){
        .sampled = min_size(rows->rows, max_size(LEAST_SAMPLE, SAMPLE_PER_CLUSTER * limit))};
    Status status;
    TRY_OR_DONE(
        gap_sample_draw(&study.cpu, rows, curve->sampled, &study.random, &study.sample, error));
    TRY_OR_DONE(lay_out_points(min_size(limit, study.sample.most_clusters), curve, error));
    TRY_OR_DONE(measure_gaps(&study, error));
    TRY_OR_DONE(choose_point(&study, error));
done:
    free(study.falls);
    gap_sample_destroy(&study.sample);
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
