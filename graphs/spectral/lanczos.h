// The leading eigenvectors of a graph's symmetric matrix, by block Lanczos with thick restarts.
#pragma once

#include "graphs/algorithm.h"

typedef struct {
    Csr matrix;        // with weights, none negative; it makes no vector longer
    const float *less; // or NULL. The matrix counts less this vector times its transpose
    size_t wanted;
    double max_residual; // of each vector, over the matrix's norm as far as it has shown
    size_t max_iters, seed;
} EigenProblem;

// Gives the job's answer its vectors, the highest eigenvalue's first; or fails to converge.
MUST_CHECK Status lanczos_solve(const Job *job, const EigenProblem *problem, Error *error);

// How many columns it takes.
size_t lanczos_columns(size_t wanted, size_t rows);
