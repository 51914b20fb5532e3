// The Rayleigh-Ritz step, made safe for a nearly dependent basis. The values of xᵀ K x in a basis
// differ by many orders of magnitude, and its Gram matrices have float32 rounding errors. So the
// basis is first scaled, and rid of dependent vectors, in the inner product of A = K + shift M.
// LAPACK then solves M x = μ A x for the highest μ. In that form, rounding cannot make a vector of
// a high eigenvalue look like one of a low eigenvalue.
#include "analytics/spectral/ritz.h"

#include <lapacke.h>
#include <math.h>
#include <string.h>

// A basis vector is dropped if less than about this fraction of its squared length lies outside the
// span of those already chosen.
#define LEAST_PIVOT 1e-4

// The diagonal of A is raised by this fraction, which exceeds its rounding error, for all but the
// current eigenvectors. That prevents steps whose only gain is rounding, as happens within a
// repeated eigenvalue.
#define STEP_PENALTY 1e-5

Status ritz_create(Workspace *workspace, size_t capacity, Ritz *ritz, Error *error) {
    const size_t square = capacity * capacity;
    *ritz = (Ritz){.capacity = capacity};
    TRY(WORKSPACE_ARRAY(workspace, ritz->energy, 5 * square + 2 * capacity, error));
    ritz->mass = ritz->energy + square;
    ritz->vectors = ritz->mass + square;
    ritz->left = ritz->vectors + square;
    ritz->right = ritz->left + square;
    ritz->values = ritz->right + square;
    ritz->scales = ritz->values + capacity;
    return WORKSPACE_ARRAY(workspace, ritz->pivots, capacity, error);
}

// Entry (i, j) of energy × K + mass × M, in the scaled basis.
static double entry(const Ritz *ritz, size_t i, size_t j, double energy, double mass) {
    const size_t place = max_size(i, j) * ritz->capacity + min_size(i, j);
    return (energy * ritz->energy[place] + mass * ritz->mass[place]) * ritz->scales[i] *
           ritz->scales[j];
}

// Chooses independent basis vectors by pivoted Cholesky factorisation. That takes the longest
// remaining vector first, so the first `preferred` vectors are scaled to twice the squared length.
// Leaves the factor of A in `right`, and returns the number of vectors chosen.
static size_t choose_basis(const Ritz *ritz, size_t size, size_t preferred, double shift) {
    const size_t capacity = ritz->capacity;
    for (size_t i = 0; i < size; i++) {
        const double square = ritz->energy[i * capacity + i] + shift * ritz->mass[i * capacity + i];
        ritz->scales[i] = square > 0 ? sqrt((i < preferred ? 2 : 1) / square) : 0;
        for (size_t j = 0; j <= i; j++)
            ritz->right[i * capacity + j] = entry(ritz, i, j, 1, shift);
        ritz->right[i * capacity + i] *= i < preferred ? 1 : 1 + STEP_PENALTY;
    }
    lapack_int rank = 0;
    LAPACKE_dpstrf(LAPACK_COL_MAJOR, 'U', (lapack_int)size, ritz->right, (lapack_int)capacity,
                   ritz->pivots, &rank, LEAST_PIVOT);
    return (size_t)rank;
}

// Leaves the eigenvalues μ in `values`, ascending, and their vectors in `left`, of unit length in
// A.
static bool solve_chosen(const Ritz *ritz, size_t rank) {
    const lapack_int size = (lapack_int)rank, capacity = (lapack_int)ritz->capacity;
    for (size_t i = 0; i < rank; i++)
        for (size_t j = 0; j < rank; j++)
            ritz->left[i * ritz->capacity + j] =
                entry(ritz, ritz->pivots[i] - 1, ritz->pivots[j] - 1, 0, 1);
    return !LAPACKE_dsygst(LAPACK_COL_MAJOR, 1, 'U', size, ritz->left, capacity, ritz->right,
                           capacity) &&
           !LAPACKE_dsyevd(LAPACK_COL_MAJOR, 'V', 'U', size, ritz->left, capacity, ritz->values) &&
           !LAPACKE_dtrtrs(LAPACK_COL_MAJOR, 'U', 'N', 'N', size, size, ritz->right, capacity,
                           ritz->left, capacity);
}

Status ritz_solve(const Ritz *ritz, size_t size, size_t wanted, double shift, Error *error) {
    const size_t capacity = ritz->capacity, rank = choose_basis(ritz, size, wanted, shift);
    if (rank < wanted || !solve_chosen(ritz, rank) || !(ritz->values[rank - wanted] > 0))
        return FAIL(error, STATUS_FAILED, "LAPACK could not solve the eigensolver's small problem");
    for (size_t i = 0; i < rank / 2; i++)
        SWAP(ritz->values[i], ritz->values[rank - 1 - i]);
    memset(ritz->vectors, 0, capacity * capacity * sizeof *ritz->vectors);
    for (size_t i = 0; i < wanted; i++) {
        const double *found = ritz->left + (rank - 1 - i) * capacity;
        for (size_t j = 0; j < rank; j++) {
            const size_t column = (size_t)ritz->pivots[j] - 1;
            ritz->vectors[i * capacity + column] =
                found[j] * ritz->scales[column] / sqrt(ritz->values[i]);
        }
        ritz->values[i] = fmax(1 / ritz->values[i] - shift, 0);
    }
    return STATUS_OK;
}
