// Distances by plain float64 loops that share nothing with the kernels: the judge of every index.
#pragma once

#include "base/matrix.h"

#include <stdbool.h>

// Squared Euclidean distance, or 1 - cos.
double reference_distance(Metric metric, const float *a, const float *b, size_t dim);

// How far a reference distance may move through float32 rounding at this dimension.
double reference_rounding(Metric metric, double distance, size_t dim);

// Whether an index's plain Euclidean distance, or 1 - cos, is this one but for rounding.
bool reference_matches(Metric metric, double distance, float reported, size_t dim);

// Whether `ids` are k nearest rows of `base` but for rounding, nearest first. Visits every row.
bool reference_confirms(Metric metric, const Matrix *base, const float *query, const int32_t *ids,
                        size_t k);
