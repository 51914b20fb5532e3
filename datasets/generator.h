// Synthetic clustered data. The same parameters give the same bits on every platform and thread
// count. docs/reference/vector-files.md describes each generator.
#pragma once

#include "base/matrix.h"
#include "base/params.h"

// Every generator's own struct starts with this.
typedef struct {
    size_t n, dim, n_queries, seed, clusters;
    double query_noise;
} GeneratorParams;

typedef struct {
    const char *name;
    const char *help;
    ParamTable params;

    // STATUS_BAD_INPUT if the parameters contradict one another.
    Status (*check)(const void *params, Error *error);

    // Fills `base`, which is n x dim.
    Status (*fill)(const void *params, Matrix *base, Error *error);

    // A new array with the cluster that each row is drawn from.
    Status (*label)(const void *params, int32_t **labels, Error *error);
} Generator;

// Ends with NULL.
extern const Generator *const generators[];

MUST_CHECK Status generator_check(const Generator *generator, const void *params, Error *error);
MUST_CHECK Status generate_base(const Generator *generator, const void *params, Matrix *base,
                                Error *error);

// Distinct base rows, with noise on every value.
MUST_CHECK Status generate_queries(const GeneratorParams *params, const Matrix *base,
                                   Matrix *queries, Error *error);
