// Renumbering and scoring a partition of the vertices, whichever algorithm found it.
#pragma once

#include "analytics/communities/affinity.h"

// Renumbers `count` labels, each below `count`, from 0 in the order of their first occurrence. So
// labels[i] is at most i. Returns the number of distinct labels. `scratch` has `count` elements.
size_t partition_renumber(int32_t *labels, size_t count, int32_t *scratch);

// Numbers the answer's communities from 0, the largest first.
MUST_CHECK Status partition_sort_by_size(const GraphJob *job, Error *error);

// Labels the connected components within each community, numbered as by partition_renumber(), and
// returns their number. `queue` is scratch, with an element for each vertex.
size_t partition_components(const Csr *graph, const int32_t *labels, int32_t *components,
                            int32_t *queue);

// Checks that the answer's labels are in range, and records their modularity, their edge cut, the
// number of communities and the size of the largest. If the algorithm has recorded a modularity,
// the two must agree.
MUST_CHECK Status partition_score(const GraphJob *job, const Csr *graph, double unit,
                                  double resolution, Error *error);
