// Where each cluster of labelled rows lies and how wide it is, in float64. Rows count as scaled.
#pragma once

#include "base/groups.h"
#include "kernels/device.h"

typedef struct {
    const int32_t *members;
    size_t size;
    double scatter; // the members' mean distance to their mean
    double within;  // the sum of the squares of those distances
} Shape;

// Of the clusters that are not empty, in the order of their labels.
typedef struct {
    const Device *cpu;
    Matrix rows;
    Space space;
    double *scales; // of the rows, for cosine
    Groups groups;  // by label, the empty ones too
    Shape *clusters;
    size_t count;
    double *means; // count x dim

    // Each mean less the space's centre, and then the scatter as one more dimension. So a row's
    // distance to a summary is close to its mean distance to the members.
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
