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
} Shape;

// The statistics of the clusters that are not empty, in the order of their labels.
typedef struct {
    const Device *cpu;
    Matrix rows;
    Space space;
    double *scales; // of the rows, for cosine
    Groups groups;  // by label, the empty ones too
    Shape *clusters;
    size_t count;
    double *means; // count x dim

    // A row for each cluster: its mean minus the space's centre, and then its scatter as one more
    // dimension. A row's distance to a summary approximates its mean distance to the members.
    Matrix summaries;
} Shapes;

// Labels lie from 0 to below `clusters`. Borrows the device and the rows' values.
MUST_CHECK Status shapes_measure(const Device *cpu, const Matrix *rows, Metric metric,
                                 const int32_t *labels, size_t clusters, Shapes *shapes,
                                 Error *error);
void shapes_destroy(Shapes *shapes);

static inline double shapes_scale(const Shapes *shapes, size_t row) {
    return shapes->scales ? shapes->scales[row] : 1;
}
