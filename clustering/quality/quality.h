// How good a clustering is, in float64 and by scikit-learn's definitions. Under cosine, rows and
// centroids count at unit length. A figure that is not defined for these labels is NaN.
#pragma once

#include "clustering/fit.h"

// Rows with their centroids and labels. Each label is the number of a centroid.
typedef struct {
    const Matrix *rows, *centroids;
    const int32_t *labels;
    Metric metric;
} LabelledRows;

typedef struct {
    size_t least, most, empty;
    double mean, median, deviation;
} SizeStatistics;

typedef struct {
    double inertia, silhouette, davies_bouldin, calinski_harabasz;
    size_t silhouette_rows; // the rows in the silhouette's mean; a sample if the data is large
    SizeStatistics sizes;
} Quality;

// The sum of squared distances from the rows to their centroids; the same on any thread count.
double quality_inertia(const CpuKernels *kernels, const LabelledRows *labelled);

// `cpu` is a device without OpenCL.
MUST_CHECK Status quality_measure(const Device *cpu, const LabelledRows *labelled, Quality *quality,
                                  Error *error);

typedef struct {
    double adjusted_rand;
    double hit_rate; // the share of rows whose two labels are matched, one to one and greedily
} Agreement;

// Compares two labellings of the same rows. Labels may be any integers.
MUST_CHECK Status quality_agreement(const int32_t *labels, const int32_t *other, size_t count,
                                    Agreement *agreement, Error *error);

// Matches the clusters one to one with those of `other`, a labelling of the same rows with as many
// clusters. Pairs that share most rows are matched first, and the clusters left over are matched in
// order. There must be at least as many rows as clusters.
MUST_CHECK Status quality_match(const LabelledRows *labelled, const int32_t *other,
                                int32_t *matches, Error *error);
