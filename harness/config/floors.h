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
