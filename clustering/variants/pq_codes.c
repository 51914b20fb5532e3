#include "clustering/variants/pq_codes.h"

#include "clustering/variants/projection.h"

#include <string.h>

enum { TRAINING_ROWS_PER_WORD = 16, TRAINING_ITERATIONS = 4 };

static FitParams training_params(const FitParams *params, size_t rows) {
    return (FitParams){.clusters = min_size(rows, params->codewords),
                       .seeding = SEEDING_RANDOM,
                       .max_iters = TRAINING_ITERATIONS,
                       .bounds = BOUNDS_NONE};
}

static size_t training_rows(const FitParams *params, size_t rows) {
    return min_size(rows, TRAINING_ROWS_PER_WORD * params->codewords);
}

static void keep_subspace(PqCodes *codes, size_t subspace, const int32_t *order,
                          const Clustering *words) {
    for (size_t word = 0; word < codes->codebook.rows; word++)
        memcpy(matrix_row(&codes->codebook, word) + pq_codes_start(codes, subspace),
               matrix_row(&words->centroids, word), words->centroids.dim * sizeof(float));
    for (size_t i = 0; i < codes->rows; i++)
        codes->bytes[(size_t)order[i] * codes->subspaces + subspace] = (uint8_t)words->labels[i];
}

Status pq_codes_create(const Frame *frame, const Matrix *rows, const FitParams *params,
                       Random *random, PqCodes *codes, uint64_t *evaluations, Error *error) {
    const FitParams training = training_params(params, rows->rows);
    const size_t subspaces = params->subspaces;
    *codes = (PqCodes){.rows = rows->rows, .subspaces = subspaces};
    ScaledMatrix data;
    Clustering words = {0};
    int32_t *order = NULL;
    Status status;
    TRY_OR_DONE(scaled_matrix_create(&frame->space, rows, &data, error));
    TRY_OR_DONE(matrix_create(training.clusters, rows->dim, &codes->codebook, error));
    TRY_OR_DONE(ALLOCATE(codes->bytes, rows->rows * subspaces, error));
    TRY_OR_DONE(ALLOCATE(words.labels, rows->rows, error));
    TRY_OR_DONE(projection_shuffle(rows->rows, random, &order, error));
    for (size_t subspace = 0; subspace < subspaces; subspace++) {
        const size_t first = pq_codes_start(codes, subspace),
                     end = pq_codes_start(codes, subspace + 1);
        TRY_OR_DONE(projection_cluster(
            &(Projection){frame->device, &data, NULL, first, end - first}, order, rows->rows,
            training_rows(params, rows->rows), &training, random, &words, error));
        keep_subspace(codes, subspace, order, &words);
        // Counted as distances over all dimensions.
        *evaluations += words.evaluations / subspaces;
        matrix_destroy(&words.centroids);
        words = (Clustering){.labels = words.labels};
    }
done:
    free(data.scales);
    clustering_destroy(&words);
    free(order);
    return status;
}

void pq_codes_destroy(PqCodes *codes) {
    matrix_destroy(&codes->codebook);
    free(codes->bytes);
    *codes = (PqCodes){0};
}

size_t pq_codes_memory(const FitParams *params, const DataShape *shape) {
    const FitParams training = training_params(params, shape->n);
    return shape->n * (params->subspaces + 2 * sizeof(int32_t) + sizeof(double)) +
           training.clusters * shape->dim * sizeof(float) +
           projection_memory(shape->n, training_rows(params, shape->n),
                             divide_up(shape->dim, params->subspaces), &training);
}

// A cluster's rows use few distinct codewords, so each codeword's uses are counted, and it is added
// once.
void pq_codes_average(const PqCodes *codes, const int32_t *members, size_t count, double *sums,
                      float *mean) {
    memset(sums, 0, codes->codebook.dim * sizeof *sums);
    for (size_t subspace = 0; subspace < codes->subspaces; subspace++) {
        uint32_t uses[MOST_CODEWORDS] = {0};
        for (size_t i = 0; i < count; i++)
            uses[codes->bytes[(size_t)members[i] * codes->subspaces + subspace]]++;
        const size_t first = pq_codes_start(codes, subspace),
                     end = pq_codes_start(codes, subspace + 1);
        for (size_t word = 0; word < codes->codebook.rows; word++) {
            if (uses[word] == 0)
                continue;
            const float *values = matrix_row(&codes->codebook, word);
            for (size_t d = first; d < end; d++)
                sums[d] += (double)uses[word] * values[d];
        }
    }
    for (size_t d = 0; d < codes->codebook.dim; d++)
        mean[d] = (float)(sums[d] / (double)count);
}
