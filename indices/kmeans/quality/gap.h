// Chooses the number of clusters by the gap statistic (Tibshirani, Walther and Hastie, 2001).
#pragma once

#include "indices/kmeans/fit.h"

typedef struct {
    size_t clusters;
    double inertia;    // a row: the elbow curve
    double gap, error; // the statistic, and its standard error
} GapPoint;

// Release `points` with free(). They are in ascending order of clusters.
typedef struct {
    GapPoint *points;
    size_t count, chosen; // the number of clusters
    size_t sampled;       // the rows that it looked at
    bool at_limit;        // the curve was still rising at the most clusters allowed
} GapCurve;

// Tries up to `most_clusters`, or if that is 0 a limit that suits the number of rows.
MUST_CHECK Status gap_choose(const Device *device, const Matrix *rows, Metric metric,
                             size_t most_clusters, size_t seed, GapCurve *curve, Error *error);
