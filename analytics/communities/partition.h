// What is done with communities, whichever algorithm found them.
#pragma once

#include "analytics/communities/affinity.h"

// Numbers labels below `count` from 0, in the order in which they first occur, and returns how many
// there are. So no label is above its place. `scratch` has room for `count`.
size_t partition_number(int32_t *labels, size_t count, int32_t *scratch);

// Numbers the answer's communities from 0, the largest first.
MUST_CHECK Status partition_order(const Job *job, Error *error);

// Labels the connected pieces of each community as partition_number() would, and returns how many
// there are. `queue` has room for the vertices.
size_t partition_pieces(const Csr *graph, const int32_t *labels, int32_t *pieces, int32_t *queue);

// Checks the range of the answer's labels, and notes their modularity, edge cut, count and largest
// size. A modularity that the answer has noted already must be that one.
MUST_CHECK Status partition_score(const Job *job, const Csr *graph, double unit, double resolution,
                                  Error *error);
