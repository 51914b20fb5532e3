// Clusters rows again after more have been added.
#pragma once

#include "clustering/quality/quality.h"

// Continues from the `earlier` clustering of the first rows, unless a fresh fit is clearly better.
// Either way, a cluster keeps the number of the earlier one that it shares most rows with. Call
// clustering_destroy() even after a failure.
MUST_CHECK Status kmeans_refit(const Frame *frame, const Matrix *rows, const FitParams *params,
                               const LabelledRows *earlier, Clustering *clustering, Error *error);

// Like fit_memory(), for a refit.
size_t refit_memory(const FitParams *params, const DataShape *shape);
