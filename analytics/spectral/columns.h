// The linear algebra of the eigensolver, on either device. A block is a tall float32 matrix whose
// columns are vectors, with a row for each vertex. It stays on its device, and is stored by rows,
// so that one pass over the graph's arcs serves all of its columns.
#pragma once

#include "analytics/algorithm.h"
#include "base/groups.h"

// A block's width is a multiple of this.
enum { COLUMN_LANES = 4 };

typedef struct {
    size_t rows, width;
    float *values; // on the CPU
    ClBuffer buffer;
} ColumnBlock;

// One vertex's diagonal entries. kernels/opencl/columns.cl mirrors this struct.
typedef struct {
    float strength; // the sum of the vertex's weights
    float mass, potential;
} Diagonal;

// The two symmetric matrices of the eigenproblem K x = λ M x. M is the diagonal matrix of masses. K
// is the graph's Laplacian plus the diagonal matrix of potentials:
// (K x)[v] = potential[v] x[v] + the sum over v's arcs (v, u) of weight (x[v] - x[u]).
// The difference of two close floats is exact, so this form stays accurate however smooth x is.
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
    const ColumnBlock *x, *b;
    float shift, factor, damping;
} Relaxation;

// The block base + from × coefficients or, with `masses`, base + M × from × coefficients. A base
// that is NULL counts as 0.
typedef struct {
    const ColumnBlock *base, *from;
    const ColumnBlock *coefficients; // has a row for each column of `from`, as wide as the result
    const Laplacian *masses;
} Combination;

// The Gram matrix aᵀ b or, with `masses`, aᵀ M b.
typedef struct {
    const ColumnBlock *a, *b;
    const Laplacian *masses;
} Gram;

// The operations that each device implements. The output `to` may be a relaxation's `b` or a
// combination's `base`, but no other input.
typedef struct {
    Status (*relax)(const Laplacian *matrix, Relaxation step, const ColumnBlock *to, Error *error);
    Status (*combine)(Combination sum, const ColumnBlock *to, Error *error);
    // Cuts the inputs' rows into even parts, one for each row of `to`, and writes each part's Gram
    // matrix to that row. The caller adds them up.
    Status (*gram)(Gram product, const ColumnBlock *to, Error *error);
    // Each coarse row becomes the sum of its members' rows.
    Status (*restrict_to)(const Aggregates *aggregates, const ColumnBlock *fine,
                          const ColumnBlock *coarse, Error *error);
    // Adds to each fine row `factor` times the row of its aggregate.
    Status (*prolong)(const Aggregates *aggregates, const ColumnBlock *coarse, float factor,
                      const ColumnBlock *fine, Error *error);
} ColumnSteps;

extern const ColumnSteps cpu_columns, opencl_columns;

static inline const ColumnSteps *column_steps(const Workspace *workspace) {
    return workspace->opencl ? &opencl_columns : &cpu_columns;
}

// A long sum in float32 loses accuracy, so it is made of partial sums of this many terms.
enum { ARCS_PER_SUM = 32, ROWS_PER_SUM = 128 };

// Allocates a block on the workspace's device. Its values are not initialised.
MUST_CHECK Status columns_create(Workspace *workspace, size_t rows, size_t width,
                                 ColumnBlock *columns, Error *error);
MUST_CHECK Status columns_write(const ColumnBlock *columns, const float *values, Error *error);
MUST_CHECK Status columns_read(const ColumnBlock *columns, float *values, Error *error);

// Allocates a Laplacian on the host, with space for up to `arcs` arcs.
MUST_CHECK Status laplacian_create(Workspace *workspace, size_t vertices, size_t arcs,
                                   Laplacian *matrix, Error *error);

// These copy what the host has to the workspace's OpenCL device, if it has one.
MUST_CHECK Status laplacian_upload(Workspace *workspace, Laplacian *matrix, Error *error);
MUST_CHECK Status aggregates_upload(Workspace *workspace, Aggregates *aggregates, Error *error);
