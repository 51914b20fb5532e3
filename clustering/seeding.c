// Chooses the initial centroids, or seeds, among the rows.
//
// K-means++ (Arthur and Vassilvitskii, 2007) samples each new seed in proportion to its squared
// distance from the nearest seed so far. The greedy form samples a few trials, and keeps the one
// that most lowers the potential, which is the sum of those squared distances. On all the rows,
// that takes one pass over the data for each seed. So here it runs on a pool of 4,096 rows, which
// is sampled in the same proportion and weighted to represent all the rows. The data is read again,
// for a new pool, only when the pool's potential has halved.
//
// K-means‖ (Bahmani and others, 2012) samples many rows in each of a few passes, weights each by
// the number of rows nearest to it, and chooses the seeds among those by k-means++.
#include "clustering/seeding.h"

#include "clustering/seed_set.h"

#include <string.h>

enum { POOL_ROWS = 4096, TRIALS = 2 * PAIR_ROWS, PARALLEL_ROUNDS = 5, RESCALED_EXPONENT = 60 };

typedef struct {
    SeedSet *seed_set;
    Random *random;
    size_t count;
    int32_t *sources; // the row of the data that each member is a copy of
    // At unit length under cosine, and times a power of two that keeps their squares within
    // float32.
    Matrix members;
    double inverse_square; // undoes that power of two in a squared distance
    double *weights, *squared_distances;
    float (*distances)[TRIALS + PAIR_ROWS]; // squared, from each member to the trials
    double potential;                       // the sum of weight times squared distance
    double least_potential;                 // the pool is sampled again below this potential
} CandidatePool;

static Status pool_create(SeedSet *seed_set, Random *random, CandidatePool *pool, Error *error) {
    const size_t most = min_size(seed_set->rows->rows, POOL_ROWS);
    *pool = (CandidatePool){.seed_set = seed_set, .random = random, .least_potential = INFINITY};
    TRY(ALLOCATE(pool->sources, most, error));
    TRY(matrix_create(most, seed_set->rows->dim, &pool->members, error));
    TRY(ALLOCATE(pool->weights, most, error));
    TRY(ALLOCATE(pool->squared_distances, most, error));
    return ALLOCATE(pool->distances, most, error);
}

static void pool_destroy(CandidatePool *pool) {
    free(pool->sources);
    matrix_destroy(&pool->members);
    free(pool->weights);
    free(pool->squared_distances);
    free(pool->distances);
}

static void rescale_members(CandidatePool *pool) {
    const Matrix members = matrix_slice(&pool->members, 0, pool->count);
    int exponent;
    frexp(space_longest(&pool->seed_set->frame->space, &members), &exponent);
    const double factor = ldexp(1, RESCALED_EXPONENT - exponent);
#pragma omp parallel for if (matrix_bytes(&members) > MIB)
    for (size_t i = 0; i < members.rows * members.dim; i++)
        members.values[i] = (float)(members.values[i] * factor);
    pool->inverse_square = 1 / (factor * factor);
}

// Samples the pool. If all the rows fit, the pool is simply the data, and is never sampled again.
static Status pool_fill(CandidatePool *pool, Error *error) {
    SeedSet *seed_set = pool->seed_set;
    TRY(seed_set_update(seed_set, error));
    const bool whole = seed_set->rows->rows <= POOL_ROWS;
    pool->count = whole ? seed_set->rows->rows
                        : seed_set_sample(seed_set, pool->random, POOL_ROWS, pool->sources);
#pragma omp parallel for if (matrix_bytes(&pool->members) > MIB)
    for (size_t i = 0; i < pool->count; i++) {
        const size_t source = whole ? i : (size_t)pool->sources[i];
        const float *row = matrix_row(seed_set->rows, source);
        const double scale = space_scale(&seed_set->frame->space, row);
        for (size_t d = 0; d < pool->members.dim; d++)
            matrix_row(&pool->members, i)[d] = (float)(row[d] * scale);
        pool->sources[i] = (int32_t)source;
        pool->squared_distances[i] = seed_set->squared_distances[source];
        pool->weights[i] =
            whole ? seed_set_weight(seed_set, source) : 1 / pool->squared_distances[i];
    }
    pool->potential = 0;
    for (size_t i = 0; i < pool->count; i++)
        pool->potential += pool->weights[i] * pool->squared_distances[i];
    rescale_members(pool);
    pool->least_potential = whole ? 0 : pool->potential / 2;
    return STATUS_OK;
}

static int32_t pool_sample(CandidatePool *pool) {
    double left = random_uniform(pool->random, 0, pool->potential);
    size_t drawn = 0;
    for (size_t i = 0; i < pool->count && left >= 0; i++) {
        const double mass = pool->weights[i] * pool->squared_distances[i];
        drawn = mass > 0 ? i : drawn;
        left -= mass;
    }
    return (int32_t)drawn;
}

static double squared_distance_with(const CandidatePool *pool, size_t member, size_t trial) {
    const double distance = pool->distances[member][trial] * pool->inverse_square;
    return distance < pool->squared_distances[member] ? distance : pool->squared_distances[member];
}

// Samples some trials and returns the row of the best, updating the pool for that new seed.
static size_t pool_choose(CandidatePool *pool) {
    int32_t trials[TRIALS];
    for (size_t trial = 0; trial < TRIALS; trial++)
        trials[trial] = pool_sample(pool);
    const CpuKernels *kernels = &pool->seed_set->frame->device->cpu;
    const ScaledRows members = {pool->members.values, &(float){1}, pool->members.dim, 0,
                                ELEMENT_FLOAT32};
#pragma omp parallel for if (matrix_bytes(&pool->members) > MIB / 4)
    for (size_t i = 0; i < pool->count; i++)
        kernels->distances_to(matrix_row(&pool->members, i), &members, trials, TRIALS,
                              pool->distances[i]);
    pool->seed_set->evaluations += pool->count * TRIALS;

    double potentials[TRIALS] = {0};
    for (size_t i = 0; i < pool->count; i++)
        for (size_t trial = 0; trial < TRIALS; trial++)
            potentials[trial] += pool->weights[i] * squared_distance_with(pool, i, trial);
    size_t best = 0;
    for (size_t trial = 1; trial < TRIALS; trial++)
        best = potentials[trial] < potentials[best] ? trial : best;
    for (size_t i = 0; i < pool->count; i++)
        pool->squared_distances[i] = squared_distance_with(pool, i, best);
    pool->potential = potentials[best];
    return (size_t)pool->sources[trials[best]];
}

// Keeps the centroids that `clustering` has, if any, as the first seeds.
static Status seed_plus_plus(const PlacedRows *placed, const double *weights, size_t clusters,
                             Random *random, Clustering *clustering, Error *error) {
    SeedSet seed_set;
    CandidatePool pool = {0};
    Status status;
    TRY_OR_DONE(seed_set_create(placed, weights, clusters, random, &seed_set, error));
    TRY_OR_DONE(pool_create(&seed_set, random, &pool, error));
    if (clustering->centroids.values) {
        memcpy(seed_set.seeds.values, clustering->centroids.values,
               matrix_bytes(&clustering->centroids));
        seed_set.count = clustering->centroids.rows;
    }
    while (seed_set.count < clusters) {
        if (pool.potential < pool.least_potential)
            TRY_OR_DONE(pool_fill(&pool, error));
        // At a potential of 0, every distinct row is a seed already.
        seed_set_add(&seed_set, pool.potential > 0 ? pool_choose(&pool)
                                                   : random_below(random, placed->rows->rows));
    }
    clustering->evaluations += seed_set.evaluations;
    SWAP(clustering->centroids, seed_set.seeds);
done:
    pool_destroy(&pool);
    seed_set_destroy(&seed_set);
    return status;
}

static Status seed_parallel(const PlacedRows *placed, size_t clusters, Random *random,
                            Clustering *clustering, Error *error) {
    const Matrix *rows = placed->rows;
    const size_t most = 1 + PARALLEL_ROUNDS * clusters;
    if (most >= rows->rows)
        return seed_plus_plus(placed, NULL, clusters, random, clustering, error);
    SeedSet seed_set;
    int32_t *drawn = NULL;
    double *weights = NULL;
    Status status;
    TRY_OR_DONE(seed_set_create(placed, NULL, most, random, &seed_set, error));
    TRY_OR_DONE(ALLOCATE(drawn, clusters, error));
    TRY_OR_DONE(ALLOCATE(weights, most, error));
    TRY_OR_DONE(seed_set_update(&seed_set, error));
    for (size_t round = 0; round < PARALLEL_ROUNDS; round++) {
        const size_t count = seed_set_sample(&seed_set, random, clusters, drawn);
        for (size_t i = 0; i < count; i++)
            if (i == 0 || drawn[i] != drawn[i - 1])
                seed_set_add(&seed_set, drawn[i]);
        TRY_OR_DONE(seed_set_update(&seed_set, error));
    }
    for (size_t row = 0; row < rows->rows; row++)
        weights[seed_set.nearest_seeds[row]]++;
    clustering->evaluations += seed_set.evaluations;
    const Matrix candidates = matrix_slice(&seed_set.seeds, 0, seed_set.count);
    TRY_OR_DONE(seed_plus_plus(&(PlacedRows){placed->frame, &candidates, NULL}, weights, clusters,
                               random, clustering, error));
done:
    seed_set_destroy(&seed_set);
    free(drawn);
    free(weights);
    return status;
}

Status seeding_choose(const PlacedRows *placed, const FitParams *params, Random *random,
                      Clustering *clustering, Error *error) {
    if (params->seeding == SEEDING_PLUS_PLUS)
        return seed_plus_plus(placed, NULL, params->clusters, random, clustering, error);
    if (params->seeding == SEEDING_PARALLEL)
        return seed_parallel(placed, params->clusters, random, clustering, error);
    return matrix_sample(placed->rows, params->clusters, random, &clustering->centroids, error);
}

Status seeding_extend(const PlacedRows *placed, size_t clusters, Random *random,
                      Clustering *clustering, Error *error) {
    return seed_plus_plus(placed, NULL, clusters, random, clustering, error);
}
