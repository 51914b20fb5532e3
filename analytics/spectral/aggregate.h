// Coarsening for multigrid: strongly joined vertices become one.
#pragma once

#include "analytics/spectral/columns.h"

// Makes aggregates, in which no vertex that has an arc is alone, and the Laplacian that `fine` has
// on vectors that are constant in each. Both are on the host, in the workspace.
MUST_CHECK Status aggregate(Workspace *workspace, const Laplacian *fine, Aggregates *aggregates,
                            Laplacian *coarse, Error *error);
