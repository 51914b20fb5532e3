// Reads the vectors that a command line names, as its keys of table_params say.
#pragma once

#include "datasets/read.h"
#include "harness/config/override.h"

// Without a `queries_path`, `queries` is left alone. Overrides of other tables are ignored.
MUST_CHECK Status read_given_vectors(const Overrides *overrides, const char *base_path,
                                     Matrix *base, const char *queries_path, Matrix *queries,
                                     Error *error);
