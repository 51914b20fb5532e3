// The lowest eigenpairs of K x = λ M x that are orthogonal to the constant vector, by LOBPCG: the
// locally optimal block preconditioned conjugate gradient method.
#pragma once

#include "analytics/spectral/columns.h"

#include <float.h>

typedef struct {
    Laplacian matrix;      // on the host; its eigenvalues are at most about 2
    const float *rank_one; // or NULL. K counts with this vector times its transpose added
    size_t wanted;         // fewer than the vertices
    double max_residual;
    size_t max_iters, seed;
} EigenProblem;

typedef struct {
    double *values; // ascending
    Matrix vectors; // in its first columns, orthonormal in M
    size_t iterations;
} Eigenpairs;

// Works on the workspace's device, and leaves the pairs in its memory; or fails to converge.
MUST_CHECK Status lobpcg_solve(Workspace *workspace, const EigenProblem *problem, Eigenpairs *pairs,
                               Error *error);

// The block has spare vectors, which speed up the last wanted ones and show the gap above them.
static inline size_t lobpcg_width(size_t wanted) {
    return round_up(wanted + max_size(2, wanted / 4), COLUMN_LANES);
}

// About how many blocks of that width it takes, with those of the multigrid.
enum { LOBPCG_BLOCKS = 9 };

// Rounding a vector to float32 in every term of a block's sums adds up to this much to its energy
// xᵀ K x. Eigenvalues that are closer than this cannot be told apart.
static inline double lobpcg_rounding(size_t wanted) {
    return (double)lobpcg_width(wanted) * FLT_EPSILON * FLT_EPSILON;
}
