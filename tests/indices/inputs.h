// The seeded inputs that every index has to get right.
#pragma once

#include "base/matrix.h"

typedef struct {
    Matrix base, queries;
    size_t k;
} Input;

typedef struct {
    const char *name;
    size_t count;
    Input (*make)(size_t number);
} InputFamily;

// Ends with a NULL name.
extern const InputFamily input_families[];

// Points around a few centres, with the queries drawn like them.
Input input_clustered(uint64_t seed, size_t n, size_t dim, size_t queries, size_t k);

void input_destroy(Input *input);
