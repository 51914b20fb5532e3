// The first centroids, which are rows of the data.
#pragma once

#include "indices/kmeans/fit.h"

// Makes `clustering->centroids`, of `params->clusters` rows, and counts the evaluations.
MUST_CHECK Status seeding_choose(const Frame *frame, const Matrix *rows, const FitParams *params,
                                 Random *random, Clustering *clustering, Error *error);
