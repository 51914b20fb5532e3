// Blocks of float32 vectors that stay on their device, and the steps that an eigensolver takes with
// them. A block is stored by rows, so that one pass over a graph's arcs serves all of its columns.
#pragma once

#include "analytics/algorithm.h"
#include "base/groups.h"

// A block's width is a multiple of this.
enum { COLUMN_LANES = 4 };

typedef struct {
    size_t rows, width;
    float *values; // on the CPU
    ClBuffer buffer;
} Columns;

// kernels/opencl/columns.cl has the same.
typedef struct {
    float strength; // the sum of the vertex's weights
    float mass, potential;
} Diagonal;

// Two symmetric matrices. M is the diagonal of masses, and K is the graph's Laplacian plus the
// diagonal of potentials: (K x)[v] = potential[v] x[v] + the sum of weight (x[v] - x[u]) over v's
// arcs. Differences of near values are exact, so K x is accurate in float32 however smooth x is.
typedef struct {
    Csr graph; // with weights, and with rows in any order
    Diagonal *diagonal;
    ClCsr cl_graph;
    ClBuffer cl_diagonal;
} Laplacian;

// The vertices of a coarser graph, as groups of a finer one's.
typedef struct {
    int32_t *labels;
    Groups groups;
    ClBuffer cl_labels, cl_starts, cl_members;
} Aggregates;

// With A = K + shift M, this is the residual b - factor A x. Where `damping` is not 0, it is the
// Jacobi step x + damping residual / diagonal of A. A block that is NULL counts as 0.
typedef struct {
    const Columns *x, *b;
    float shift, factor, damping;
} Relaxation;

// base + from shares; or with `masses`, base + M from shares. A base that is NULL counts as 0.
typedef struct {
    const Columns *base, *from;
    const Columns *shares; // holds a row for each column of `from`, each as wide as the result
    const Laplacian *masses;
} Combination;

// aᵀ b; or with `masses`, aᵀ M b.
typedef struct {
    const Columns *a, *b;
    const Laplacian *masses;
} Gram;

// `to` may be a relaxation's `b` or a combination's `base`, and no other block that a step reads.
typedef struct {
    Status (*relax)(const Laplacian *matrix, Relaxation step, const Columns *to, Error *error);
    Status (*combine)(Combination sum, const Columns *to, Error *error);
    // Cuts the rows into as many even parts as `to` has rows, and writes each part's product.
    Status (*gram)(Gram product, const Columns *to, Error *error);
    // Each coarse row becomes the sum of its members' rows.
    Status (*restrict_to)(const Aggregates *aggregates, const Columns *fine, const Columns *coarse,
                          Error *error);
    // Each fine row gains `factor` times its aggregate's.
    Status (*prolong)(const Aggregates *aggregates, const Columns *coarse, float factor,
                      const Columns *fine, Error *error);
} ColumnSteps;

extern const ColumnSteps cpu_columns, opencl_columns;

static inline const ColumnSteps *column_steps(const Workspace *workspace) {
    return workspace->opencl ? &opencl_columns : &cpu_columns;
}

// Long sums in float32 drift, so they are taken in runs of this many terms.
enum { ARCS_A_RUN = 32, ROWS_A_RUN = 128 };

// On the workspace's device. The values are not initialised.
MUST_CHECK Status columns_create(Workspace *workspace, size_t rows, size_t width, Columns *columns,
                                 Error *error);
MUST_CHECK Status columns_write(const Columns *columns, const float *values, Error *error);
MUST_CHECK Status columns_read(const Columns *columns, float *values, Error *error);

// Gives a Laplacian room on the host for its vertices and up to `arcs`.
MUST_CHECK Status laplacian_create(Workspace *workspace, size_t vertices, size_t arcs,
                                   Laplacian *matrix, Error *error);

// These copy what the host has to the workspace's OpenCL device, if it has one.
MUST_CHECK Status laplacian_upload(Workspace *workspace, Laplacian *matrix, Error *error);
MUST_CHECK Status aggregates_upload(Workspace *workspace, Aggregates *aggregates, Error *error);
