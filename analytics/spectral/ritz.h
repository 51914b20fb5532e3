// The Rayleigh-Ritz step: the best approximations to the lowest eigenvectors of K x = λ M x that
// a basis S holds, from the small matrices Sᵀ K S and Sᵀ M S.
#pragma once

#include "analytics/workspace.h"

typedef struct {
    size_t room;              // the most vectors in a basis, and the length of every row here
    double *energy, *mass;    // the lower triangles of Sᵀ K S and Sᵀ M S, by rows
    double *values, *vectors; // ascending; and for each, a row with its share of each basis vector

    double *scales, *left, *right;
    int *pivots;
} Ritz;

MUST_CHECK Status ritz_create(Workspace *workspace, size_t room, Ritz *ritz, Error *error);

// Finds `wanted` pairs in a basis of `size`, whose vectors may be 0 or depend on each other. The
// first `wanted` are the last to be left out. `shift` is about as large as the wanted values.
MUST_CHECK Status ritz_solve(const Ritz *ritz, size_t size, size_t wanted, double shift,
                             Error *error);
