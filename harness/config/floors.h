// Floors: the least and the most that a config allows of its rows' metrics, as in
//     "floors": {"recall": {"least": 0.9}, "size_mb": {"most": 100}}
// They stand at the top level or in a method, whose floor on a metric replaces the top level's.
#pragma once

#include "harness/config/breaches.h"
#include "harness/config/grid.h"

// Checks how the config's floors are written.
MUST_CHECK Status floors_validate(const Config *config, Error *error);

// A new list of the floors that a cell has to keep, which are those of each method that asks for
// it.
Floor *floors_of_cell(const Config *config, const Cell *cell, size_t *count);

void floors_add_to_row(const Config *config, const Cell *cell, cJSON *row);

// Adds a line to `breaches` for each floor of the grid that its row breaks. A row that is missing,
// is not ok or lacks the metric breaks it too.
void floors_find_breaches(const Grid *grid, const Results *results, Names *breaches);

// Names each breach on standard error, and gives STATUS_WRONG if there is one.
MUST_CHECK Status floors_enforce(const Grid *grid, const Results *results, Error *error);
