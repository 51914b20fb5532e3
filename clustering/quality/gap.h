// Chooses the number of clusters by the gap statistic (Tibshirani, Walther and Hastie, 2001).
#pragma once

#include "clustering/fit.h"
#include "clustering/quality/gap_curve.h"

// Tries up to `most_clusters` clusters. If that is 0, the limit is chosen from the data.
MUST_CHECK Status gap_choose(const Device *device, const Matrix *rows, Metric metric,
                             size_t most_clusters, size_t seed, GapCurve *curve, Error *error);
