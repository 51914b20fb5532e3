// The lowest eigenpairs of K x = λ M x that are orthogonal to the constant vector, by LOBPCG: the
// locally optimal block preconditioned conjugate gradient method.
#pragma once

#include "analytics/spectral/columns.h"

#include <float.h>

typedef struct {
    Laplacian matrix;      // on the host; its eigenvalues are at most about 2
    const float *rank_one; // optional: a vector v, to use K + v vᵀ in place of K
    size_t wanted;         // fewer than the vertices
    double max_residual;
    size_t max_iters, seed;
} EigenProblem;

typedef struct {
    double *values; // ascending
    Matrix vectors; // the first columns are the eigenvectors, orthonormal under M
    size_t iterations;
} Eigenpairs;

// Runs on the workspace's device, and allocates the result in the workspace. Fails if it does not
// converge in max_iters iterations.
MUST_CHECK Status lobpcg_solve(Workspace *workspace, const EigenProblem *problem, Eigenpairs *pairs,
                               Error *error);

// The block has spare vectors, which speed up the last wanted ones and show the gap above them.
static inline size_t lobpcg_width(size_t wanted) {
    return round_up(wanted + max_size(2, wanted / 4), COLUMN_LANES);
}

// About how many blocks of that width the solver allocates, including the multigrid's.
enum { LOBPCG_BLOCKS = 9 };

// The most that float32 rounding in a block's combinations adds to a vector's xᵀ K x. Eigenvalues
// that are closer together than this cannot be told apart.
static inline double lobpcg_rounding(size_t wanted) {
    return (double)lobpcg_width(wanted) * FLT_EPSILON * FLT_EPSILON;
}
