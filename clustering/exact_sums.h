// The sums of the clusters among one device's rows, with nothing rounded. Each value is cut into
// digits at fixed binary places, and each digit is summed as an integer. So the totals of several
// devices are the same, bit for bit, however the rows were split among them.
#pragma once

#include "clustering/lloyd.h"

// A digit has at least 32 bits, so these many span all of float32. Most data needs only the usual
// one and the one below it.
enum { SUM_DIGITS = 10, USUAL_DIGIT = 5, MOST_DIGIT_BITS = 39 };

typedef struct {
    size_t clusters, dim;
    int digit_bits;
    uint64_t *digits[SUM_DIGITS]; // clusters x dim each, or NULL while no value has had that digit
    size_t *sizes;
    bool *changed; // of each cluster, since the sums were last combined
} ExactSums;

// `all_rows` counts those of every device. Call exact_sums_destroy() even after a failure.
MUST_CHECK Status exact_sums_create(size_t all_rows, size_t clusters, size_t dim, ExactSums *sums,
                                    Error *error);
void exact_sums_destroy(ExactSums *sums);

// Empties every cluster.
void exact_sums_clear(ExactSums *sums);

// The exponent of a digit's lowest bit.
int exact_sums_place(const ExactSums *sums, int digit);

// Whether values can have this digit, if their magnitudes lie between floats with these bits.
bool exact_sums_needs(const ExactSums *sums, int digit, uint32_t least, uint32_t largest);

// Adds up all the parts, and writes into `totals` the clusters that have changed in any.
void exact_sums_combine(ExactSums *parts, size_t count, ClusterTotals *totals);
