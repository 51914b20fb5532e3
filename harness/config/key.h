// A row's key: what was asked for, by which rows are matched.
#pragma once

#include "harness/config/axes.h"

// A new string: `start`, the name of a source or a method, and the axes' current combination.
// Unless it is NULL, `settings` supplies the values that were not given, which may come from the
// data.
char *key_extend(const char *start, const char *kind, const Axes *axes, const cJSON *settings);

// Likewise, but with all that a method's build depends on, given or not.
char *key_of_build(const char *start, const char *kind, const Axes *axes);
