#include "indices/kmeans/codes.h"

#include "indices/kmeans/projection.h"

#include <string.h>

enum { TRAINING_ROWS = 16 * MOST_CODEWORDS, TRAINING_ITERATIONS = 4 };

static FitParams training_params(size_t rows) {
    return (FitParams){.clusters = min_size(rows, MOST_CODEWORDS),
                       .seeding = SEEDING_RANDOM,
                       .max_iters = TRAINING_ITERATIONS,
                       .bounds = BOUNDS_NONE};
}

static void keep_subspace(Codes *codes, size_t subspace, const int32_t *order,
                          const Clustering *words) {
    for (size_t word = 0; word < codes->book.rows; word++)
        memcpy(matrix_row(&codes->book, word) + codes_start(codes, subspace),
               matrix_row(&words->centroids, word), words->centroids.dim * sizeof(float));
    for (size_t i = 0; i < codes->rows; i++)
        codes->bytes[(size_t)order[i] * codes->subspaces + subspace] = (uint8_t)words->labels[i];
}

Status codes_create(const Frame *frame, const Matrix *rows, size_t subspaces, Random *random,
                    Codes *codes, uint64_t *evaluations, Error *error) {
    const FitParams params = training_params(rows->rows);
    *codes = (Codes){.rows = rows->rows, .subspaces = subspaces};
    CpuPoints data;
    Clustering words = {0};
    int32_t *order = NULL;
    Status status;
    TRY_OR_DONE(cpu_points_create(&frame->device->cpu, &frame->space, rows, NULL, &data, error));
    TRY_OR_DONE(matrix_create(params.clusters, rows->dim, &codes->book, error));
    TRY_OR_DONE(ALLOCATE(codes->bytes, rows->rows * subspaces, error));
    TRY_OR_DONE(ALLOCATE(words.labels, rows->rows, error));
    TRY_OR_DONE(projection_shuffle(rows->rows, random, &order, error));
    for (size_t subspace = 0; subspace < subspaces; subspace++) {
        const size_t first = codes_start(codes, subspace), end = codes_start(codes, subspace + 1);
        TRY_OR_DONE(projection_cluster(
            &(Projection){frame->device, &data, NULL, first, end - first}, order, rows->rows,
            min_size(rows->rows, TRAINING_ROWS), &params, random, &words, error));
        keep_subspace(codes, subspace, order, &words);
        *evaluations += words.evaluations / subspaces; // as distances in all dimensions
        matrix_destroy(&words.centroids);
        words = (Clustering){.labels = words.labels};
    }
done:
    cpu_points_destroy(&data);
    clustering_destroy(&words);
    free(order);
    return status;
}

void codes_destroy(Codes *codes) {
    matrix_destroy(&codes->book);
    free(codes->bytes);
    *codes = (Codes){0};
}

size_t codes_memory(size_t subspaces, const DataShape *shape) {
    const FitParams params = training_params(shape->n);
    return shape->n * (subspaces + 2 * sizeof(int32_t) + sizeof(double)) +
           params.clusters * shape->dim * sizeof(float) +
           projection_memory(shape->n, min_size(shape->n, TRAINING_ROWS),
                             divide_up(shape->dim, subspaces), &params);
}

// A cluster's rows share few codewords, so each is counted first and added once.
void codes_average(const Codes *codes, const int32_t *members, size_t count, double *sums,
                   float *mean) {
    memset(sums, 0, codes->book.dim * sizeof *sums);
    for (size_t subspace = 0; subspace < codes->subspaces; subspace++) {
        uint32_t uses[MOST_CODEWORDS] = {0};
        for (size_t i = 0; i < count; i++)
            uses[codes->bytes[(size_t)members[i] * codes->subspaces + subspace]]++;
        const size_t first = codes_start(codes, subspace), end = codes_start(codes, subspace + 1);
        for (size_t word = 0; word < codes->book.rows; word++) {
            if (uses[word] == 0)
                continue;
            const float *values = matrix_row(&codes->book, word);
            for (size_t d = first; d < end; d++)
                sums[d] += (double)uses[word] * values[d];
        }
    }
    for (size_t d = 0; d < codes->book.dim; d++)
        mean[d] = (float)(sums[d] / (double)count);
}
