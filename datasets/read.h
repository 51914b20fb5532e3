// Reading vectors and ids from any format that docs/reference/vector-files.md lists.
#pragma once

#include "base/matrix.h"
#include "base/neighbours.h"
#include "datasets/hdf5.h"

#include <stdbool.h>

// What the user should hear about a file that was read.
typedef struct {
    bool blurred;      // wider values lay so far out that float32 lost part of what sets them apart
    bool ignored_keys; // some were given, and the file is no text table
    Error guesses;     // a line for each that the reader had to make
} Doubts;

// Reads the first `most_rows` rows as float32, refusing NaN and infinity. Unless `keep` is set it
// only checks them, and `values` stays NULL.
MUST_CHECK Status vectors_read(const char *path, FilePart part, const TableParams *params,
                               size_t most_rows, bool keep, Matrix *vectors, Doubts *doubts,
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
