// A method's "datasets": the names of the only datasets that it is run with.
#pragma once

#include "harness/config/config.h"

#define PAIRING_KEY "datasets"

MUST_CHECK Status pairing_validate(const Config *config, Error *error);

// A dataset goes by its "name", or if it has none, by its generator.
bool pairing_allows(const Entry *method, const Entry *dataset);
