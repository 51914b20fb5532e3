// The eigensolver's preconditioner: an approximate inverse of K + shift M, by aggregation
// multigrid. Jacobi steps remove the rough part of the error, and a coarser graph removes the
// smooth part. The preconditioner is symmetric and positive definite.
//
// With a large shift, Jacobi steps alone are enough. So coarser graphs are built only when a shift
// needs them, and a graph whose lowest eigenvalues are large never pays for any.
#pragma once

#include "analytics/spectral/columns.h"

// Each level has at most half as many vertices with arcs as the one before.
enum { MOST_LEVELS = 32 };

typedef struct {
    Workspace workspace;
    Laplacian matrix;
    double stiffness;      // the highest ratio of a vertex's strength to its mass
    Aggregates aggregates; // of the finer level's vertices
    size_t visits;         // in one cycle
    ColumnBlock right_side, solution, iterate;
} GridLevel;

typedef struct {
    GridLevel levels[MOST_LEVELS];
    size_t count;
} Multigrid;

// Borrows `matrix`, which is on the workspace's device, and `scratch`, a block of the same shape as
// those that multigrid_apply() will be given.
void multigrid_open(const Workspace *workspace, const Laplacian *matrix, const ColumnBlock *scratch,
                    Multigrid *grid);

MUST_CHECK Status multigrid_apply(Multigrid *grid, double shift, const ColumnBlock *from,
                                  const ColumnBlock *to, Error *error);

// Adds the memory that it took to `bytes`.
void multigrid_close(Multigrid *grid, Footprint *bytes);
