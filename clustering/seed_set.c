#include "clustering/seed_set.h"

#include "clustering/labels.h"

#include <string.h>

Status seed_set_create(const PlacedRows *placed, const double *weights, size_t most, Random *random,
                       SeedSet *seed_set, Error *error) {
    const Frame *frame = placed->frame;
    const Matrix *rows = placed->rows;
    *seed_set = (SeedSet){.frame = frame, .rows = rows, .placed = *placed, .weights = weights};
    TRY(matrix_create(most, rows->dim, &seed_set->seeds, error));
    TRY(ALLOCATE(seed_set->squared_distances, rows->rows, error));
    TRY(ALLOCATE(seed_set->nearest_seeds, rows->rows, error));
    // Every row starts far from any seed. But under cosine no seed can be near a zero vector, so
    // such a row starts at 0 and is never sampled.
#pragma omp parallel for if (matrix_bytes(rows) > MIB)
    for (size_t row = 0; row < rows->rows; row++)
        seed_set->squared_distances[row] =
            space_scale(&frame->space, matrix_row(rows, row)) > 0 ? 1e100 : 0;
    int32_t first = 0;
    seed_set_sample(seed_set, random, 1, &first);
    seed_set_add(seed_set, first);
    return STATUS_OK;
}

void seed_set_destroy(SeedSet *seed_set) {
    matrix_destroy(&seed_set->seeds);
    free(seed_set->squared_distances);
    free(seed_set->nearest_seeds);
    *seed_set = (SeedSet){0};
}

void seed_set_add(SeedSet *seed_set, size_t row) {
    memcpy(matrix_row(&seed_set->seeds, seed_set->count++), matrix_row(seed_set->rows, row),
           seed_set->seeds.dim * sizeof(float));
}

Status seed_set_update(SeedSet *seed_set, Error *error) {
    const Matrix fresh =
        matrix_slice(&seed_set->seeds, seed_set->measured, seed_set->count - seed_set->measured);
    if (fresh.rows == 0)
        return STATUS_OK;
    const bool cosine = seed_set->frame->space.metric == METRIC_COSINE;
    Neighbours nearest = {0};
    Status status;
    TRY_OR_DONE(neighbours_create(seed_set->rows->rows, 1, &nearest, error));
    TRY_OR_DONE(labels_find(&seed_set->placed, &fresh, &nearest, error));
#pragma omp parallel for if (nearest.rows > MIB / 8)
    for (size_t row = 0; row < nearest.rows; row++) {
        const double distance = nearest.distances[row];
        const double squared = cosine ? 2 * distance : distance * distance;
        if (squared < seed_set->squared_distances[row]) {
            seed_set->squared_distances[row] = squared;
            seed_set->nearest_seeds[row] = (int32_t)seed_set->measured + nearest.ids[row];
        }
    }
    seed_set->evaluations += nearest.rows * fresh.rows;
    seed_set->measured = seed_set->count;
done:
    neighbours_destroy(&nearest);
    return status;
}

// Stratified sampling: one row from each of `count` equal ranges of the cumulative probability.
size_t seed_set_sample(const SeedSet *seed_set, Random *random, size_t count, int32_t *drawn) {
    double total = 0;
    size_t last = 0;
    for (size_t row = 0; row < seed_set->rows->rows; row++) {
        const double mass = seed_set_weight(seed_set, row) * seed_set->squared_distances[row];
        total += mass;
        last = mass > 0 ? row : last;
    }
    if (total == 0)
        return 0;
    double running = seed_set_weight(seed_set, 0) * seed_set->squared_distances[0];
    for (size_t i = 0, row = 0; i < count; i++) {
        const double target = total * ((double)i + random_uniform(random, 0, 1)) / (double)count;
        while (running <= target && row < last) {
            row++;
            running += seed_set_weight(seed_set, row) * seed_set->squared_distances[row];
        }
        drawn[i] = (int32_t)row;
    }
    return count;
}
