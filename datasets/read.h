// Reading vectors and ids from any format that docs/reference/vector-files.md lists.
#pragma once

#include "base/matrix.h"
#include "base/neighbours.h"
#include "datasets/hdf5.h"

#include <stdbool.h>

// What the user should hear about a file that was read.
typedef struct {
    bool lost_precision; // wider values lay so far out that float32 lost part of their differences
    bool ignored_keys;   // keys of a table were given, and the file is no text table
    Error guesses;       // a line for each guess that the reader had to make
} ReadWarnings;

// Reads the first `most_rows` rows, refusing NaN and infinity. With KEEP_NOTHING, `vectors` gets no
// values, but the shape, type and stride that they would have if they were mapped or kept. It goes
// to vectors_destroy() after a failure too.
MUST_CHECK Status vectors_read(const ReadRequest *request, Vectors *vectors, ReadWarnings *warnings,
                               Error *error);

// Refuses keys that suit none of these files. `paths` ends with NULL.
MUST_CHECK Status vectors_check_params(const char *const *paths, const TableParams *params,
                                       Error *error);

// Reads a table of ids. `distances` stays NULL.
MUST_CHECK Status ids_read(const char *path, size_t most_rows, Neighbours *ids, Error *error);

// Reads up to `most` integers, one a row, into a new array, which is the caller's even on failure.
MUST_CHECK Status labels_read(const char *path, size_t most, int32_t **labels, size_t *count,
                              Error *error);

// What the file has beside its base: nothing, unless it is HDF5.
MUST_CHECK Status contents_read(const char *path, Contents *contents, Error *error);

// The first metric that one of the files names, or else Euclidean. `paths` ends with NULL.
MUST_CHECK Status metric_read(const char *const *paths, Metric *metric, Error *error);

// STATUS_BAD_INPUT unless the queries have the dimension of the base.
MUST_CHECK Status vectors_check_pair(const char *base_path, size_t base_dim,
                                     const char *queries_path, size_t queries_dim, Error *error);
