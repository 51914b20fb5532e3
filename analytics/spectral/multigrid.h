// An approximate inverse of K + shift M, by aggregation multigrid: Jacobi steps remove the rough
// part of the error, and a coarser graph the smooth part. It is symmetric and positive definite.
//
// A large shift leaves no smooth part. So coarser graphs are made only once a shift needs them, and
// a graph whose low eigenvalues are large never pays for any.
#pragma once

#include "analytics/spectral/columns.h"

// Each level has at most half the joined vertices of the one before.
enum { MOST_LEVELS = 32 };

typedef struct {
    Workspace workspace;
    Laplacian matrix;
    double stiffness;      // the highest ratio of a vertex's strength to its mass
    Aggregates aggregates; // of the finer level's vertices
    size_t visits;         // in one cycle
    Columns right_side, solution, iterate;
} GridLevel;

typedef struct {
    GridLevel levels[MOST_LEVELS];
    size_t count;
} Multigrid;

// Borrows `matrix`, which is on the workspace's device, and `scratch`, which has the shape of the
// blocks to come.
void multigrid_open(const Workspace *workspace, const Laplacian *matrix, const Columns *scratch,
                    Multigrid *grid);

MUST_CHECK Status multigrid_apply(Multigrid *grid, double shift, const Columns *from,
                                  const Columns *to, Error *error);

// Adds the memory that it took to `bytes`.
void multigrid_close(Multigrid *grid, Footprint *bytes);
