// Clusters rows again once more of them have come.
#pragma once

#include "clustering/quality/quality.h"

// Goes on from the `earlier` clustering of the first rows, unless a fresh fit is clearly better.
// Either way a cluster keeps the number of the earlier one that it shares most rows with.
// On failure `clustering` may be half built, and still goes to clustering_destroy().
MUST_CHECK Status kmeans_refit(const Frame *frame, const Matrix *rows, const FitParams *params,
                               const Labelled *earlier, Clustering *clustering, Error *error);

// As fit_memory().
size_t refit_memory(const FitParams *params, const DataShape *shape);
