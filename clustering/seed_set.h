// The seeds (initial centroids) chosen so far, and each row's distance to its nearest seed.
#pragma once

#include "clustering/placed_rows.h"

typedef struct {
    const Frame *frame;
    const Matrix *rows;
    PlacedRows placed;     // the same
    const double *weights; // of the rows, or NULL for equal weights
    Matrix seeds;
    // The seeds so far, and how many of them the next two arrays reflect.
    size_t count, measured;
    double *squared_distances; // squared, from each row to its nearest seed
    int32_t *nearest_seeds;    // the number of that seed
    uint64_t evaluations;
} SeedSet;

// Creates a set with space for `most` seeds, and chooses the first at random.
MUST_CHECK Status seed_set_create(const PlacedRows *placed, const double *weights, size_t most,
                                  Random *random, SeedSet *seed_set, Error *error);
void seed_set_destroy(SeedSet *seed_set);

void seed_set_add(SeedSet *seed_set, size_t row);

// Updates each row's nearest seed with the seeds added since the last call, on the frame's device.
MUST_CHECK Status seed_set_update(SeedSet *seed_set, Error *error);

// Samples rows with replacement, in proportion to weight times squared distance. Returns `count`,
// or 0 if every row lies on a seed.
size_t seed_set_sample(const SeedSet *seed_set, Random *random, size_t count, int32_t *drawn);

static inline double seed_set_weight(const SeedSet *seed_set, size_t row) {
    return seed_set->weights ? seed_set->weights[row] : 1;
}
