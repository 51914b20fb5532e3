// Equal rows share one node of a graph. Left apart they would fill each other's lists, and cut
// themselves off from the rest.
#pragma once

#include "base/matrix.h"
#include "base/neighbours.h"

typedef struct {
    int32_t *next; // each row's next copy or NO_NEIGHBOUR; NULL if all rows differ
    size_t rows;
} Duplicates;

// `distinct` has room for every row, and gets the `count` that have no earlier copy, in order.
MUST_CHECK Status duplicates_find(const Matrix *base, Duplicates *duplicates, int32_t *distinct,
                                  size_t *count, Error *error);
void duplicates_destroy(Duplicates *duplicates);

// Turns neighbours among the distinct rows into neighbours among all.
void duplicates_expand(const Duplicates *duplicates, Neighbours *found);

// Where each row is a query: gives every copy the answer of its first.
void duplicates_share_answers(const Duplicates *duplicates, Neighbours *found);
