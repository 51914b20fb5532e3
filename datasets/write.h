// Writing vectors, ids and distances, in the format that a file's name asks for.
#pragma once

#include "base/error.h"
#include "base/sizes.h"

#include <stdbool.h>

// Of a float64 in text: all that it is sure to hold.
enum { DOUBLE_DIGITS = 15 };

// The header of a .csv or .tsv file, whose first column numbers the rows from 0.
typedef struct {
    const char *row;    // one that is_label_name() knows, so that the column reads back as no value
    const char *column; // gets "_1", "_2" and so on, unless there is only one
} TableNames;

// `kind` is 'f' for float32, 'i' for int32, or 'd' for float64, which binary formats other than
// .npy round to float32. Any older file stays until the new one is whole.
MUST_CHECK Status array_write_named(const char *path, TableNames names, char kind,
                                    const void *values, size_t rows, size_t dim, Error *error);

// With the names of vectors: id, x_1, x_2 and so on.
MUST_CHECK Status array_write(const char *path, char kind, const void *values, size_t rows,
                              size_t dim, Error *error);

// Whether the name has the suffix of any format of one array.
bool array_is_named(const char *path);

// Finds a bad name before the work that would fill the file.
MUST_CHECK Status array_check_writable(const char *path, char kind, Error *error);
