// Sparse matrix-vector multiplication (SpMV) by a graph's adjacency matrix: each row's result is
// the sum of its targets' values.
//
// Dividing the work by rows is simple, but one hub can then hold up all threads. The merge path
// (Merrill and Garland, 2016) lists every row's arcs, with one more step at the end of each row.
// Equal parts of that list are equal work, however uneven the rows are. A part that stops within a
// row leaves a partial sum, the carry, which is added to that row afterwards.
#pragma once

#include "analytics/algorithm.h"

typedef enum { BALANCE_MERGE_PATH, BALANCE_ROWS } LoadBalance;

typedef struct {
    size_t row, arc;
} PathPosition;

typedef struct {
    Csr matrix;
    size_t parts;
    PathPosition *starts; // where each part starts, and then where the last one ends
    double *carries;
} Spmv;

// The matrix's weights multiply the values, if it has any.
MUST_CHECK Status spmv_create(Workspace *workspace, const Csr *matrix, LoadBalance balance,
                              Spmv *spmv, Error *error);
void spmv_apply(const Spmv *spmv, const double *values, double *sums);

// An OpenCL 1.2 device need not have float64, and in float32 PageRank stops converging near 1e-7.
// So values on OpenCL are 64-bit integers in units of 2^-62, whose sums are exact in any order.
#define FIXED_ONE 0x1p62

typedef struct {
    const DeviceGraph *graph;
    LoadBalance balance;
    ClBuffer factors; // optional: for each arc, a multiplier in the same fixed point
    size_t parts, steps;
    ClBuffer start_rows, carries;
} ClSpmv;

// The matrix is the graph's incoming arcs, and has at least one row.
MUST_CHECK Status cl_spmv_create(const DeviceGraph *graph, Workspace *workspace,
                                 LoadBalance balance, ClSpmv *spmv, Error *error);
MUST_CHECK Status cl_spmv_apply(const ClSpmv *spmv, const ClBuffer *values, const ClBuffer *sums,
                                Error *error);
