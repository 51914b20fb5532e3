// Whether added items lie further from their centroids than more of the fitted kind would. An
// item's error is its squared distance to its centroid.
#pragma once

#include <stdbool.h>
#include <stdint.h>

// Of a set of errors. Stored in files as it is.
typedef struct {
    uint64_t count;
    double mean, squared_deviations;
} Moments;

typedef struct {
    Moments fitted; // each item's error as if the fit had not seen it
    Moments added;  // since the fit
    Moments latest; // of the last addition alone, which a long good run would otherwise hide
} Drift;

void moments_add(Moments *moments, double value);

// `threshold` is the share by which the mean error may exceed what was expected.
bool drift_found(const Drift *drift, uint64_t clusters, double threshold);
