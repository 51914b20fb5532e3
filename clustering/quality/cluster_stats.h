// The mean and the spread of each cluster of labelled rows, in float64. Under cosine, rows count at
// unit length.
#pragma once

#include "base/groups.h"
#include "kernels/device.h"

typedef struct {
    const int32_t *members;
    size_t size;
    double scatter; // the members' mean distance to their mean
    double within;  // the sum of the squares of those distances
} ClusterSpread;

// The statistics of the clusters that are not empty, in the order of their labels.
typedef struct {
    const Device *cpu;
    Matrix rows;
    Space space;
    double *scales; // of the rows, for cosine
    Groups groups;  // by label, the empty ones too
    ClusterSpread *clusters;
    size_t count;
    double *means; // count x dim

    // A row for each cluster: its mean minus the space's centre, and then its scatter as one more
    // dimension. A row's distance to a summary approximates its mean distance to the members.
    Matrix summaries;
} ClusterStats;

// Labels lie from 0 to below `clusters`. Borrows the device and the rows' values.
MUST_CHECK Status cluster_stats_measure(const Device *cpu, const Matrix *rows, Metric metric,
                                        const int32_t *labels, size_t clusters, ClusterStats *stats,
                                        Error *error);
void cluster_stats_destroy(ClusterStats *stats);

static inline double cluster_stats_scale(const ClusterStats *stats, size_t row) {
    return stats->scales ? stats->scales[row] : 1;
}
