// Seeds that are chosen one by one among some rows, and how far each row is from them.
#pragma once

#include "vectors/store.h"

typedef struct {
    const Frame *frame;
    const Matrix *rows;
    const double *weights; // of the rows, or NULL if they count alike
    Matrix seeds;
    size_t count, measured; // the seeds so far, and those that the next two arrays know of
    double *gaps;           // squared, from each row to its nearest seed
    int32_t *owners;        // that seed
    uint64_t evaluations;
} SeedSet;

// Has room for `most` seeds, and starts with one at random.
MUST_CHECK Status seed_set_create(const Frame *frame, const Matrix *rows, const double *weights,
                                  size_t most, Random *random, SeedSet *seed_set, Error *error);
void seed_set_destroy(SeedSet *seed_set);

void seed_set_add(SeedSet *seed_set, size_t row);

// Measures every row against the new seeds, on the frame's device.
MUST_CHECK Status seed_set_measure(SeedSet *seed_set, Error *error);

// Draws rows, some perhaps many times, in proportion to weight times gap. Returns how many:
// `count`, or 0 if every row lies on a seed.
size_t seed_set_draw(const SeedSet *seed_set, Random *random, size_t count, int32_t *drawn);

static inline double seed_set_weight(const SeedSet *seed_set, size_t row) {
    return seed_set->weights ? seed_set->weights[row] : 1;
}
