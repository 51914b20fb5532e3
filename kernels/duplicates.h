// Finds equal rows by hashing, so that they are searched as one point, and puts the copies back
// into the results. Searched separately, they would all tie in a scan. In a graph they would fill
// each other's lists, and so have no edges to the rest.
#pragma once

#include "base/archive.h"
#include "base/neighbours.h"

#include <stdbool.h>

typedef struct {
    int32_t *next; // each row's next copy or NO_NEIGHBOUR; NULL if all rows differ
    size_t rows;
} Duplicates;

// `distinct` has room for every row, and gets the `count` that have no earlier copy, in order.
MUST_CHECK Status duplicates_find(Vectors base, Duplicates *duplicates, int32_t *distinct,
                                  size_t *count, Error *error);
void duplicates_destroy(Duplicates *duplicates);

// For a file that lacks the rows. Loading gives what duplicates_find() gave.
MUST_CHECK Status duplicates_save(const Duplicates *duplicates, ArchiveWriter *writer,
                                  Error *error);
MUST_CHECK Status duplicates_load(ArchiveReader *reader, size_t rows, Duplicates *duplicates,
                                  int32_t *distinct, size_t *count, Error *error);

// A sample that shows the copies that would slow a scan of all rows.
enum { DUPLICATES_SAMPLE_ROWS = 512 };

// Says whether a random sample of up to `rows` rows has more than a few copies.
MUST_CHECK Status duplicates_sample(Vectors base, size_t rows, bool *common, Error *error);

// If a quarter of the rows or more are copies, makes a new matrix of the others, which repeat only
// to make up `least_rows`. Otherwise the matrix is empty.
MUST_CHECK Status duplicates_drop(const Matrix *base, size_t least_rows, Matrix *distinct,
                                  Error *error);

// Turns neighbours among the distinct rows into neighbours among all. The first is for one query.
void duplicates_expand_row(const Duplicates *duplicates, Neighbours *row);
void duplicates_expand(const Duplicates *duplicates, Neighbours *found);

// Where each row is a query: gives every copy the answer of its first.
void duplicates_share_answers(const Duplicates *duplicates, Neighbours *found);
