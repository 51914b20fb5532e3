// Reading vectors and ids from any format in layout.h, gzipped or not.
#pragma once

#include "base/matrix.h"
#include "base/neighbours.h"

// Reads the first `most_rows` rows, as float32. Refuses NaN and infinity.
MUST_CHECK Status vectors_read(const char *path, size_t most_rows, Matrix *vectors, Error *error);

// Checks all that vectors_read() would, but keeps only the shape: `values` stays NULL.
MUST_CHECK Status vectors_inspect(const char *path, size_t most_rows, Matrix *shape, Error *error);

// Reads a table of ids. `distances` stays NULL.
MUST_CHECK Status ids_read(const char *path, size_t most_rows, Neighbours *ids, Error *error);

// STATUS_BAD_INPUT unless the queries have the dimension of the base.
MUST_CHECK Status vectors_check_pair(const char *base_path, size_t base_dim,
                                     const char *queries_path, size_t queries_dim, Error *error);
