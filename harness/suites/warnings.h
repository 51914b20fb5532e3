// What users should hear about their vectors, which the layers below may not print.
#pragma once

#include "datasets/read.h"

// Reads vectors, with a warning for each doubt.
MUST_CHECK Status read_and_warn(const char *path, FilePart part, const TableParams *params,
                                size_t most_rows, Matrix *vectors, Error *error);

// Warns once about all zero vectors under cosine. `queries` may be NULL.
void warn_of_zero_vectors(Metric metric, const Matrix *base, const Matrix *queries);
