// What users should hear about their vectors, which the layers below may not print.
#pragma once

#include "datasets/read.h"

// As vectors_read(), but prints the warnings.
MUST_CHECK Status read_and_warn(const ReadRequest *request, Vectors *vectors, Error *error);

// If these rows are mapped, a bus error among them ends the process with a message that names the
// file. This holds for one mapping at a time.
void explain_bus_errors(const MappedFile *file, const Vectors *vectors);

// Warns once about all zero vectors under cosine. `queries` may be NULL.
void warn_of_zero_vectors(Metric metric, Vectors base, const Matrix *queries);
