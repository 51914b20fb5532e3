// Writing neighbours as a sparse matrix of queries × points, in Matrix Market's coordinate format.
#pragma once

#include "base/neighbours.h"

// The comment by which a file says that a heavier edge is a weaker tie.
#define MARKET_DISTANCES "weights are distances"

// An entry's value is the distance, even if that is 0. Empty places have no entry.
MUST_CHECK Status market_write(const char *path, const Neighbours *neighbours, size_t points,
                               Error *error);

// Finds a bad name before the work that would fill the file.
MUST_CHECK Status market_check_writable(const char *path, Error *error);
