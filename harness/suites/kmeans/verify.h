// Whether a fit's centroids and labels can be right. Each check gives STATUS_WRONG if they cannot.
#pragma once

#include "clustering/quality/quality.h"

// Centroids are finite, and under Euclidean distance lie among the rows, as all means of rows do.
// The labels are not read.
MUST_CHECK Status verify_centroids(const LabelledRows *labelled, Error *error);

// Every label names the nearest centroid, but for rounding.
MUST_CHECK Status verify_labels(const Device *cpu, const LabelledRows *labelled, Error *error);

// Each centroid is the mean of its rows, as it is once Lloyd's algorithm has converged.
MUST_CHECK Status verify_means(const LabelledRows *labelled, Error *error);

// A new array with each row's nearest centroid, by the exhaustive index and not by the code of a
// fit. It is the caller's even on failure.
MUST_CHECK Status nearest_labels(const Device *cpu, const LabelledRows *labelled, int32_t **labels,
                                 Error *error);
