// Checks the rows of a run against the floors of its config.
#pragma once

#include "harness/config/floors.h"

// Adds a line to `breaches` for each floor of the grid that its row breaks. A row that is missing,
// is not ok or lacks the metric breaks it too.
void floors_find_breaches(const Grid *grid, const Results *results, Names *breaches);

// Names each breach on standard error, and gives STATUS_WRONG if there is one.
MUST_CHECK Status floors_enforce(const Grid *grid, const Results *results, Error *error);
