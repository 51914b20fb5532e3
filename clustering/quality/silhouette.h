// The mean silhouette (Rousseeuw, 1987): exact on small data, and estimated on large.
#pragma once

#include "clustering/quality/shapes.h"

// Of at least two clusters. `rows` is how many it was averaged over.
MUST_CHECK Status silhouette_measure(const Shapes *shapes, double *silhouette, size_t *rows,
                                     Error *error);
