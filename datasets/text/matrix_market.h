// Reading a Matrix Market file as vectors, one to each row of the matrix.
#pragma once

#include "datasets/input.h"
#include "datasets/sink.h"

// Entries that a sparse matrix leaves out are 0, and repeated ones add up, as in SciPy.
MUST_CHECK Status matrix_market_read(InputFile *input, Sink *sink, Error *error);
