// Gives spectral clustering our k-means, which analytics/ may not include itself.
#include "harness/suites/graph/graph.h"

#include "clustering/quality/quality.h"

#include <math.h>
#include <string.h>

// One fit may seed two centroids in one cluster, so the best of several is kept. On many rows,
// where fits are costly, they stop once one comes within SAME_INERTIA of the best so far.
enum { MOST_FITS = 5, MANY_ROWS = 20000 };
#define SAME_INERTIA 1e-5

// Clusters lie at right angles to each other among the eigenvectors' rows, which have unit length.
// So taking the row that is least like those taken finds each, however few rows it has.
static Status seed_farthest_first(const Matrix *rows, const Matrix *seeds, Error *error) {
    float *similarity = NULL;
    TRY(ALLOCATE(similarity, rows->rows, error));
    for (size_t taken = 0, next = 0; taken < seeds->rows; taken++) {
        const float *seed =
            memcpy(matrix_row(seeds, taken), matrix_row(rows, next), rows->dim * sizeof(float));
        for (size_t row = 0; row < rows->rows; row++) {
            const float *values = matrix_row(rows, row);
            float dot = 0;
#pragma omp simd reduction(+ : dot)
            for (size_t i = 0; i < rows->dim; i++)
                dot += values[i] * seed[i];
            similarity[row] = taken == 0 || dot > similarity[row] ? dot : similarity[row];
        }
        for (size_t row = 0; row < rows->rows; row++)
            next = similarity[row] < similarity[next] ? row : next;
    }
    free(similarity);
    return STATUS_OK;
}

Status graph_kmeans(const Device *device, const Matrix *rows, size_t clusters, size_t seed,
                    int32_t *labels, Error *error) {
    FitParams params = {0};
    const DataShape shape = {.n = rows->rows, .dim = rows->dim};
    for (size_t i = 0; i < fit_params.count; i++)
        param_store(&fit_params.params[i], param_default(&fit_params.params[i], &params, &shape),
                    &params);
    params.clusters = clusters;
    Frame frame = {0};
    Matrix seeds = {0};
    Clustering found = {0};
    Status status;
    TRY_OR_DONE(frame_create(device, vectors_of(rows), METRIC_EUCLIDEAN, &frame, error));
    TRY_OR_DONE(matrix_create(clusters, rows->dim, &seeds, error));
    TRY_OR_DONE(seed_farthest_first(rows, &seeds, error));
    double least = INFINITY;
    for (size_t fit = 0; fit < MOST_FITS; fit++) {
        params.seed = seed * MOST_FITS + fit;
        clustering_destroy(&found);
        TRY_OR_DONE(kmeans_fit(&frame, rows, &params, fit == 0 ? &seeds : NULL, &found, error));
        const LabelledRows labelled = {rows, &found.centroids, found.labels, METRIC_EUCLIDEAN};
        const double inertia = quality_inertia(&device->cpu, &labelled);
        if (rows->rows > MANY_ROWS && fabs(inertia - least) <= SAME_INERTIA * inertia)
            break;
        if (inertia < least) {
            least = inertia;
            memcpy(labels, found.labels, rows->rows * sizeof *labels);
        }
    }
done:
    clustering_destroy(&found);
    matrix_destroy(&seeds);
    frame_destroy(&frame);
    return status;
}
