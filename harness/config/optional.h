// A method with "optional": true may be skipped, as where its library is not installed, without
// failing a comparison or a floor.
#pragma once

#include "harness/config/grid.h"

#define OPTIONAL_KEY "optional"

MUST_CHECK Status optional_validate(const Config *config, Error *error);

// Whether every method that asks for this cell is optional.
bool cell_is_optional(const Cell *cell);
