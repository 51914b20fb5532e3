// A config's datasets and methods: the kinds that each object names, and the keys that it may have.
#pragma once

#include "harness/config/config.h"

// Replaces the entries that the config had.
MUST_CHECK Status entries_read(Config *config, Error *error);

// Refuses a key that means nothing where it stands, at the top level too.
MUST_CHECK Status entries_check_keys(const Config *config, Error *error);

void entries_destroy(Config *config);
