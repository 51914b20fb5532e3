// Estimates that a few wild values do not move. Every array is sorted, ascending.
#pragma once

#include "base/sizes.h"

// What Yuen's test needs of a sample, with a fifth of it trimmed from each end.
typedef struct {
    double variance; // such that the trimmed mean's is this over `kept`
    size_t kept;
} Scatter;

// Of at least 2 values.
Scatter trimmed_scatter(const double *values, size_t count);

// Rousseeuw and Croux's Qn, from the first quartile of the gaps between all pairs. It is the
// standard deviation of normal values, and stays small when they fall into two tight groups.
double pairwise_spread(const double *values, size_t count);

// The value that Student's t, with `degrees` of freedom from 1, passes with this `chance` < 1/2.
double student_quantile(double chance, size_t degrees);
