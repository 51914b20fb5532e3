// Lists for inner products, whose answers are the points that reach farthest along the query.
//
// Those are mostly long, so k-means runs on x·|x|, which spends its lists on the long points. A
// list is then worth mean·q, and more the wider it spreads: its summary is its mean with the spread
// as one more dimension, which a query meets with its own length.
#pragma once

#include "base/groups.h"
#include "kernels/space.h"

// Turns rows of the base into the rows to cluster, by Euclidean distance. `longest` is the length
// of the base's longest row.
void products_stretch(const Space *space, double longest, const Matrix *rows);

// Overwrites `means` with those of the lists' rows in `base`, and makes a new matrix of summaries.
MUST_CHECK Status products_summarise(const Vectors *base, const Groups *lists, Matrix *means,
                                     Matrix *summaries, Error *error);

// A new matrix of the queries, each with its length as one more dimension.
MUST_CHECK Status products_extend(const Space *space, const Matrix *queries, Matrix *extended,
                                  Error *error);
