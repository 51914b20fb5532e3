#pragma once

#include "harness/config/grid.h"

// A new config of just these cells, which share a dataset, that runs from any folder. It holds only
// what `config` gave, so that another build of the program applies its own defaults.
cJSON *config_excerpt(const Config *config, const Cell *const *cells, size_t count);
