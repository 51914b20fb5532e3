#pragma once

#include "harness/config/grid.h"

// Fills `partners` with the index of the baseline's cell for each of the candidate's. The grids
// come from one config, and what their overrides made different is left out of the match.
MUST_CHECK Status match_cells(const Grid *baseline, const Grid *candidate, size_t *partners,
                              Error *error);
