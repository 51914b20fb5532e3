// The Rayleigh-Ritz step: finds the best approximations to the lowest eigenvectors of K x = λ M x
// within the span of a basis S, from the small matrices Sᵀ K S and Sᵀ M S.
#pragma once

#include "analytics/workspace.h"

typedef struct {
    size_t capacity;       // the most vectors in a basis, and the length of every row here
    double *energy, *mass; // the lower triangles of Sᵀ K S and Sᵀ M S, by rows
    // Ascending eigenvalues, each with a row of coefficients for the basis.
    double *values, *vectors;

    double *scales, *left, *right;
    int *pivots;
} Ritz;

MUST_CHECK Status ritz_create(Workspace *workspace, size_t capacity, Ritz *ritz, Error *error);

// Finds `wanted` eigenpairs in a basis of `size` vectors, which may be 0 or linearly dependent. The
// first `wanted` vectors are the last to be dropped. `shift` should be about as large as the wanted
// eigenvalues.
MUST_CHECK Status ritz_solve(const Ritz *ritz, size_t size, size_t wanted, double shift,
                             Error *error);
