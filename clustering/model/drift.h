// Drift: whether added items lie further from their centroids than new items from the fitted
// distribution would. An item's error is its squared distance to its centroid.
#pragma once

#include <stdbool.h>
#include <stdint.h>

// The running mean and variance of a set of errors. Model files store this struct as it is.
typedef struct {
    uint64_t count;
    double mean, squared_deviations;
} Moments;

typedef struct {
    Moments fitted; // each item's error as if the fit had not seen it
    Moments added;  // since the fit
    Moments latest; // the last addition alone, whose drift many earlier good items would hide
} Drift;

void moments_add(Moments *moments, double value);

// `threshold` is the share by which the mean error may exceed what was expected.
bool drift_found(const Drift *drift, uint64_t clusters, double threshold);
