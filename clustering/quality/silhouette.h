// The mean silhouette (Rousseeuw, 1987): exact on small data, and estimated on large.
#pragma once

#include "clustering/quality/cluster_stats.h"

// Needs at least two clusters. `*rows` is set to the number of rows that were averaged.
MUST_CHECK Status silhouette_measure(const ClusterStats *stats, double *silhouette, size_t *rows,
                                     Error *error);
