// Reads the vectors that a command line names, as its keys of table_params say.
#pragma once

#include "datasets/read.h"

// The base keeps its type, and may be mapped from `file`, as for vectors_read(). Without a
// `queries_path`, `queries` is left alone.
MUST_CHECK Status read_given_vectors(const TableParams *params, const char *base_path,
                                     Vectors *base, MappedFile *file, const char *queries_path,
                                     Matrix *queries, Error *error);

// One file, as float32 in memory.
MUST_CHECK Status read_given_matrix(const TableParams *params, const char *path, Matrix *matrix,
                                    Error *error);
