// The checks that a selftest makes of each variant of a device.
#pragma once

#include "analytics/algorithm.h"
#include "primitives/routine.h"

typedef struct {
    size_t n, dim, queries, k;
    float offset, spread; // of the values
    ElementType element;  // of the base, in the checks of a whole index
} Case;

// Normal values, or points along a curve or on a curved surface, which have few close neighbours.
typedef enum { DRAW_NORMAL, DRAW_CURVE, DRAW_SURFACE } RowLayout;

// A new matrix of seeded rows. `purpose` names their stream of random numbers.
MUST_CHECK Status draw_rows(const Case *input, RowLayout layout, size_t rows, const char *purpose,
                            Matrix *vectors, Error *error);

// STATUS_WRONG if the reference disagrees, and STATUS_UNSUPPORTED if the device cannot run it.
typedef Status Check(const Device *device, Metric metric, const Case *input, Error *error);

Check check_scan_of_all, check_scan_of_lists, check_scan_of_codes;
Check check_kmeans_step, check_kmeans_bounds, check_graph, check_exact_search;

// Every variant that the device has, on generated graphs, against the algorithm's own verifier.
// Adds their number to `*variants`.
MUST_CHECK Status check_algorithm(const Algorithm *algorithm, const Device *device, bool small,
                                  size_t *variants, Error *error);

// Every element type that the primitive has, against its reference loop.
MUST_CHECK Status check_primitive(Op op, const Device *device, bool small, Error *error);
