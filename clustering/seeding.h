// Seeding: the choice of initial centroids among the rows. seeding.c describes the methods.
#pragma once

#include "clustering/fit.h"
#include "clustering/placed_rows.h"

// Makes `clustering->centroids`, of `params->clusters` rows, and counts the evaluations.
MUST_CHECK Status seeding_choose(const PlacedRows *placed, const FitParams *params, Random *random,
                                 Clustering *clustering, Error *error);

// Adds to `clustering->centroids` by k-means++, until there are `clusters`.
MUST_CHECK Status seeding_extend(const PlacedRows *placed, size_t clusters, Random *random,
                                 Clustering *clustering, Error *error);
