// The product of a graph's matrix and a vector: for each row, the sum of its targets' values.
//
// The merge path is the list of every row's arcs, each row followed by a step that ends it. Even
// parts of that list are even work, however uneven the rows. A part that stops within a row leaves
// a carry, which is added last.
#pragma once

#include "analytics/algorithm.h"

typedef enum { BALANCE_MERGE_PATH, BALANCE_ROWS } Balance;

typedef struct {
    size_t row, arc;
} PathPlace;

typedef struct {
    Csr matrix;
    size_t parts;
    PathPlace *starts; // and the end
    double *carries;
} Product;

// The matrix's weights multiply the values, if it has any.
MUST_CHECK Status product_create(Workspace *workspace, const Csr *matrix, Balance balance,
                                 Product *product, Error *error);
void product_apply(const Product *product, const double *values, double *sums);

// OpenCL 1.2 need not have float64, and float32 sums stall near 1e-7. So values there are 64-bit
// integers that count 2^-62, whose sums are exact in any order.
#define FIXED_ONE 0x1p62

typedef struct {
    const DeviceGraph *device_graph;
    ClCsr matrix;
    Balance balance;
    ClBuffer factors; // optional: for each arc, a multiplier in the same fixed point
    size_t parts, steps;
    ClBuffer start_rows, carries;
} ClProduct;

MUST_CHECK Status cl_product_create(const Job *job, const ClCsr *matrix, Balance balance,
                                    ClProduct *product, Error *error);
MUST_CHECK Status cl_product_apply(const ClProduct *product, const ClBuffer *values,
                                   const ClBuffer *sums, Error *error);
