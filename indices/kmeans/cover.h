// Seeds that are chosen one by one among some rows, and how far each row is from them.
#pragma once

#include "kernels/point_set.h"

typedef struct {
    const Frame *frame;
    const Matrix *rows;
    const double *weights; // of the rows, or NULL if they count alike
    Matrix seeds;
    size_t count, measured; // the seeds so far, and those that the next two arrays know of
    double *gaps;           // squared, from each row to its nearest seed
    int32_t *owners;        // that seed
    uint64_t evaluations;
} Cover;

// Has room for `most` seeds, and starts with one at random.
MUST_CHECK Status cover_create(const Frame *frame, const Matrix *rows, const double *weights,
                               size_t most, Random *random, Cover *cover, Error *error);
void cover_destroy(Cover *cover);

void cover_add(Cover *cover, size_t row);

// Measures every row against the new seeds, on the frame's device.
MUST_CHECK Status cover_measure(Cover *cover, Error *error);

// Draws rows, some perhaps many times, in proportion to weight times gap. Returns how many:
// `count`, or 0 if every row lies on a seed.
size_t cover_draw(const Cover *cover, Random *random, size_t count, int32_t *drawn);

static inline double cover_weight(const Cover *cover, size_t row) {
    return cover->weights ? cover->weights[row] : 1;
}
