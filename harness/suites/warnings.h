// What users should hear about their vectors, which the layers below may not print.
#pragma once

#include "datasets/read.h"

// As vectors_read(), but prints the warnings.
MUST_CHECK Status read_and_warn(const ReadRequest *request, Vectors *vectors, Error *error);

// Warns once about all zero vectors under cosine. `queries` may be NULL.
void warn_of_zero_vectors(Metric metric, Vectors base, const Matrix *queries);
