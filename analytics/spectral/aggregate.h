// Coarsening for multigrid: strongly connected neighbours become one vertex, an aggregate.
#pragma once

#include "analytics/spectral/columns.h"

// Groups the vertices into aggregates, leaving only isolated vertices alone. `coarse` is `fine`
// restricted to vectors that are constant on each aggregate. Both results are on the host, and
// belong to the workspace.
MUST_CHECK Status aggregate(Workspace *workspace, const Laplacian *fine, Aggregates *aggregates,
                            Laplacian *coarse, Error *error);
