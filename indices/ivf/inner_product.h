// How the inverted file works under ip, where a query's answers are the points that reach farthest
// along it.
//
// Those points are mostly long, so k-means runs on the stretched rows x·|x|, which gives the long
// points more of the lists. A list's best product with a query q is then estimated as mean·q +
// c·deviation·|q|, where the deviation is that of its members. That is the product of two vectors
// with one more dimension: the list's summary (mean, c·deviation) and the extended query (q, |q|).
// So an ordinary scan of the summaries chooses the lists.
#pragma once

#include "base/groups.h"
#include "kernels/space.h"

// Turns rows of the base into the rows to cluster, by Euclidean distance. `longest` is the length
// of the base's longest row.
void ip_stretch_rows(const Space *space, double longest, const Matrix *rows);

// Overwrites `means` with those of the lists' rows in `base`, and makes a new matrix of summaries.
MUST_CHECK Status ip_summarise_lists(const Vectors *base, const Groups *lists, Matrix *means,
                                     Matrix *summaries, Error *error);

// A new matrix of the queries, each with its length as one more dimension.
MUST_CHECK Status ip_extend_queries(const Space *space, const Matrix *queries, Matrix *extended,
                                    Error *error);
