// The energies of a basis differ by many orders of magnitude, and its products have the rounding of
// float32. So it is scaled and pruned in the inner product of A = K + shift M, and the problem is
// solved as M x = μ A x, in which rounding cannot make a rough vector pass for a smooth one.
#include "analytics/spectral/ritz.h"

#include <lapacke.h>
#include <math.h>
#include <string.h>

// A vector is left out if less than this share of its square lies outside those that were taken.
#define LEAST_PIVOT 1e-4

// The other vectors' energies are raised by this share, which is more than their rounding. So no
// step is taken for a gain that is only rounding, as it would be within a repeated eigenvalue.
#define STEP_PENALTY 1e-5

Status ritz_create(Workspace *workspace, size_t room, Ritz *ritz, Error *error) {
    const size_t square = room * room;
    *ritz = (Ritz){.room = room};
    TRY(WORKSPACE_ARRAY(workspace, ritz->energy, 5 * square + 2 * room, error));
    ritz->mass = ritz->energy + square;
    ritz->vectors = ritz->mass + square;
    ritz->left = ritz->vectors + square;
    ritz->right = ritz->left + square;
    ritz->values = ritz->right + square;
    ritz->scales = ritz->values + room;
    return WORKSPACE_ARRAY(workspace, ritz->pivots, room, error);
}

// An entry of the scaled basis's `energy` K + `mass` M.
static double entry(const Ritz *ritz, size_t i, size_t j, double energy, double mass) {
    const size_t place = max_size(i, j) * ritz->room + min_size(i, j);
    return (energy * ritz->energy[place] + mass * ritz->mass[place]) * ritz->scales[i] *
           ritz->scales[j];
}

// Cholesky's factorisation with pivots takes the longest vector that is left, so the preferred ones
// are given twice the square. Leaves the factor of A in `right`, and returns how many it took.
static size_t choose_basis(const Ritz *ritz, size_t size, size_t preferred, double shift) {
    const size_t room = ritz->room;
    for (size_t i = 0; i < size; i++) {
        const double square = ritz->energy[i * room + i] + shift * ritz->mass[i * room + i];
        ritz->scales[i] = square > 0 ? sqrt((i < preferred ? 2 : 1) / square) : 0;
        for (size_t j = 0; j <= i; j++)
            ritz->right[i * room + j] = entry(ritz, i, j, 1, shift);
        ritz->right[i * room + i] *= i < preferred ? 1 : 1 + STEP_PENALTY;
    }
    lapack_int rank = 0;
    LAPACKE_dpstrf(LAPACK_COL_MAJOR, 'U', (lapack_int)size, ritz->right, (lapack_int)room,
                   ritz->pivots, &rank, LEAST_PIVOT);
    return (size_t)rank;
}

// Leaves the values μ in ascending order, and their vectors, of unit length in A, in `left`.
static bool solve_chosen(const Ritz *ritz, size_t rank) {
    const lapack_int size = (lapack_int)rank, room = (lapack_int)ritz->room;
    for (size_t i = 0; i < rank; i++)
        for (size_t j = 0; j < rank; j++)
            ritz->left[i * ritz->room + j] =
                entry(ritz, ritz->pivots[i] - 1, ritz->pivots[j] - 1, 0, 1);
    return !LAPACKE_dsygst(LAPACK_COL_MAJOR, 1, 'U', size, ritz->left, room, ritz->right, room) &&
           !LAPACKE_dsyevd(LAPACK_COL_MAJOR, 'V', 'U', size, ritz->left, room, ritz->values) &&
           !LAPACKE_dtrtrs(LAPACK_COL_MAJOR, 'U', 'N', 'N', size, size, ritz->right, room,
                           ritz->left, room);
}

Status ritz_solve(const Ritz *ritz, size_t size, size_t wanted, double shift, Error *error) {
    const size_t room = ritz->room, rank = choose_basis(ritz, size, wanted, shift);
    if (rank < wanted || !solve_chosen(ritz, rank) || !(ritz->values[rank - wanted] > 0))
        return FAIL(error, STATUS_FAILED, "LAPACK could not solve the eigensolver's small problem");
    for (size_t i = 0; i < rank / 2; i++)
        SWAP(ritz->values[i], ritz->values[rank - 1 - i]);
    memset(ritz->vectors, 0, room * room * sizeof *ritz->vectors);
    for (size_t i = 0; i < wanted; i++) {
        const double *found = ritz->left + (rank - 1 - i) * room;
        for (size_t j = 0; j < rank; j++) {
            const size_t column = (size_t)ritz->pivots[j] - 1;
            ritz->vectors[i * room + column] =
                found[j] * ritz->scales[column] / sqrt(ritz->values[i]);
        }
        ritz->values[i] = fmax(1 / ritz->values[i] - shift, 0);
    }
    return STATUS_OK;
}
