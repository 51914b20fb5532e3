// Distances by plain float64 loops that share nothing with the kernels: the judge of every index.
#pragma once

#include "base/vectors.h"

#include <stdbool.h>

// Squared Euclidean distance, 1 - cos, or -dot.
double reference_distance(Metric metric, const float *a, const float *b, size_t dim);

typedef struct {
    double distance;
    double rounding; // how far float32 rounding may move it at this dimension
    double noise;    // how far its own float64 rounding may have
} Measurement;

Measurement reference_measure(Metric metric, const float *a, const float *b, size_t dim);

// What an index reports for a reference distance: the same, but plain Euclidean and not squared.
double reference_reported(Metric metric, double distance);

// Whether a distance that an index reported is this one but for rounding.
bool reference_matches(Metric metric, Measurement measured, float reported);

// Whether `ids` are k nearest rows of `base` but for rounding, nearest first. Visits every row.
bool reference_confirms(Metric metric, const Vectors *base, const float *query, const int32_t *ids,
                        size_t k);
