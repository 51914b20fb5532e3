// Greedy k-means++ draws a few rows in proportion to their squared distance from the seeds, and
// keeps the one that brings the rows nearest. Done on all rows, that is a pass over the data a
// seed. So it is done on a pool, itself drawn in that proportion and weighted to stand for all the
// rows, and the data is read again only when the seeds have halved the pool's distances.
//
// K-means‖ (Bahmani and others, 2012) draws many rows in each of a few passes, weights each by the
// rows that are nearest to it, and seeds among those by k-means++.
#include "indices/kmeans/seeding.h"

#include "indices/kmeans/cover.h"

#include <string.h>

enum { POOL_ROWS = 4096, TRIALS = 2 * PAIR_ROWS, PARALLEL_ROUNDS = 5, ZOOMED_EXPONENT = 60 };

typedef struct {
    Cover *cover;
    Random *random;
    size_t count;
    int32_t *sources; // the row behind each member
    Matrix members;   // scaled, and times a power of two that keeps their squares within float32
    double unzoom;    // takes that back from a squared distance
    double *weights, *gaps;
    float (*distances)[TRIALS + PAIR_ROWS]; // squared, from each member to the trials
    double potential;                       // the sum of weight times gap
    double least_potential;                 // below which the pool is drawn again
} Pool;

static Status pool_create(Cover *cover, Random *random, Pool *pool, Error *error) {
    const size_t most = min_size(cover->rows->rows, POOL_ROWS);
    *pool = (Pool){.cover = cover, .random = random, .least_potential = INFINITY};
    TRY(ALLOCATE(pool->sources, most, error));
    TRY(matrix_create(most, cover->rows->dim, &pool->members, error));
    TRY(ALLOCATE(pool->weights, most, error));
    TRY(ALLOCATE(pool->gaps, most, error));
    return ALLOCATE(pool->distances, most, error);
}

static void pool_destroy(Pool *pool) {
    free(pool->sources);
    matrix_destroy(&pool->members);
    free(pool->weights);
    free(pool->gaps);
    free(pool->distances);
}

static void zoom_members(Pool *pool) {
    const Matrix members = matrix_slice(&pool->members, 0, pool->count);
    int exponent;
    frexp(space_longest(&pool->cover->frame->space, &members), &exponent);
    const double zoom = ldexp(1, ZOOMED_EXPONENT - exponent);
    for (size_t i = 0; i < members.rows * members.dim; i++)
        members.values[i] = (float)(members.values[i] * zoom);
    pool->unzoom = 1 / (zoom * zoom);
}

// Data that fits the pool is taken whole, once.
static Status pool_fill(Pool *pool, Error *error) {
    Cover *cover = pool->cover;
    TRY(cover_measure(cover, error));
    const bool whole = cover->rows->rows <= POOL_ROWS;
    pool->count =
        whole ? cover->rows->rows : cover_draw(cover, pool->random, POOL_ROWS, pool->sources);
    pool->potential = 0;
    for (size_t i = 0; i < pool->count; i++) {
        const size_t source = whole ? i : (size_t)pool->sources[i];
        const float *row = matrix_row(cover->rows, source);
        const double scale = space_scale(&cover->frame->space, row);
        for (size_t d = 0; d < pool->members.dim; d++)
            matrix_row(&pool->members, i)[d] = (float)(row[d] * scale);
        pool->sources[i] = (int32_t)source;
        pool->gaps[i] = cover->gaps[source];
        pool->weights[i] = whole ? cover_weight(cover, source) : 1 / pool->gaps[i];
        pool->potential += pool->weights[i] * pool->gaps[i];
    }
    zoom_members(pool);
    pool->least_potential = whole ? 0 : pool->potential / 2;
    return STATUS_OK;
}

static int32_t pool_draw(Pool *pool) {
    double left = random_uniform(pool->random, 0, pool->potential);
    size_t drawn = 0;
    for (size_t i = 0; i < pool->count && left >= 0; i++) {
        const double mass = pool->weights[i] * pool->gaps[i];
        drawn = mass > 0 ? i : drawn;
        left -= mass;
    }
    return (int32_t)drawn;
}

static double gap_with(const Pool *pool, size_t member, size_t trial) {
    const double distance = pool->distances[member][trial] * pool->unzoom;
    return distance < pool->gaps[member] ? distance : pool->gaps[member];
}

// Returns the row of the best of some trials, which the pool then counts as a seed.
static size_t pool_choose(Pool *pool) {
    int32_t trials[TRIALS];
    for (size_t trial = 0; trial < TRIALS; trial++)
        trials[trial] = pool_draw(pool);
    const CpuKernels *kernels = &pool->cover->frame->device->cpu;
    const ScaledRows members = {pool->members.values, &(float){1}, pool->members.dim, 0};
#pragma omp parallel for if (matrix_bytes(&pool->members) > MIB / 4)
    for (size_t i = 0; i < pool->count; i++)
        kernels->distances_to(matrix_row(&pool->members, i), &members, trials, TRIALS,
                              pool->distances[i]);
    pool->cover->evaluations += pool->count * TRIALS;

    double potentials[TRIALS] = {0};
    for (size_t i = 0; i < pool->count; i++)
        for (size_t trial = 0; trial < TRIALS; trial++)
            potentials[trial] += pool->weights[i] * gap_with(pool, i, trial);
    size_t best = 0;
    for (size_t trial = 1; trial < TRIALS; trial++)
        best = potentials[trial] < potentials[best] ? trial : best;
    for (size_t i = 0; i < pool->count; i++)
        pool->gaps[i] = gap_with(pool, i, best);
    pool->potential = potentials[best];
    return (size_t)pool->sources[trials[best]];
}

// Keeps the centroids that `clustering` has, if any, as the first seeds.
static Status seed_plus_plus(const Frame *frame, const Matrix *rows, const double *weights,
                             size_t clusters, Random *random, Clustering *clustering,
                             Error *error) {
    Cover cover;
    Pool pool = {0};
    Status status;
    TRY_OR_DONE(cover_create(frame, rows, weights, clusters, random, &cover, error));
    TRY_OR_DONE(pool_create(&cover, random, &pool, error));
    if (clustering->centroids.values) {
        memcpy(cover.seeds.values, clustering->centroids.values,
               matrix_bytes(&clustering->centroids));
        cover.count = clustering->centroids.rows;
    }
    while (cover.count < clusters) {
        if (pool.potential < pool.least_potential)
            TRY_OR_DONE(pool_fill(&pool, error));
        // Without potential, every distinct row is a seed already.
        cover_add(&cover,
                  pool.potential > 0 ? pool_choose(&pool) : random_below(random, rows->rows));
    }
    clustering->evaluations += cover.evaluations;
    SWAP(clustering->centroids, cover.seeds);
done:
    pool_destroy(&pool);
    cover_destroy(&cover);
    return status;
}

static Status seed_parallel(const Frame *frame, const Matrix *rows, size_t clusters, Random *random,
                            Clustering *clustering, Error *error) {
    const size_t most = 1 + PARALLEL_ROUNDS * clusters;
    if (most >= rows->rows)
        return seed_plus_plus(frame, rows, NULL, clusters, random, clustering, error);
    Cover cover;
    int32_t *drawn = NULL;
    double *weights = NULL;
    Status status;
    TRY_OR_DONE(cover_create(frame, rows, NULL, most, random, &cover, error));
    TRY_OR_DONE(ALLOCATE(drawn, clusters, error));
    TRY_OR_DONE(ALLOCATE(weights, most, error));
    TRY_OR_DONE(cover_measure(&cover, error));
    for (size_t round = 0; round < PARALLEL_ROUNDS; round++) {
        const size_t count = cover_draw(&cover, random, clusters, drawn);
        for (size_t i = 0; i < count; i++)
            if (i == 0 || drawn[i] != drawn[i - 1])
                cover_add(&cover, drawn[i]);
        TRY_OR_DONE(cover_measure(&cover, error));
    }
    for (size_t row = 0; row < rows->rows; row++)
        weights[cover.owners[row]]++;
    clustering->evaluations += cover.evaluations;
    const Matrix candidates = matrix_slice(&cover.seeds, 0, cover.count);
    TRY_OR_DONE(seed_plus_plus(frame, &candidates, weights, clusters, random, clustering, error));
done:
    cover_destroy(&cover);
    free(drawn);
    free(weights);
    return status;
}

Status seeding_choose(const Frame *frame, const Matrix *rows, const FitParams *params,
                      Random *random, Clustering *clustering, Error *error) {
    if (params->seeding == SEEDING_PLUS_PLUS)
        return seed_plus_plus(frame, rows, NULL, params->clusters, random, clustering, error);
    if (params->seeding == SEEDING_PARALLEL)
        return seed_parallel(frame, rows, params->clusters, random, clustering, error);
    return matrix_sample(rows, params->clusters, random, &clustering->centroids, error);
}

Status seeding_extend(const Frame *frame, const Matrix *rows, size_t clusters, Random *random,
                      Clustering *clustering, Error *error) {
    return seed_plus_plus(frame, rows, NULL, clusters, random, clustering, error);
}
