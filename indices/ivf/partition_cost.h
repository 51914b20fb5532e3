// The cost model, the memory and the tuning ranges that the ivf and kmeans indices share.
#pragma once

#include "indices/ivf/partition.h"

// For an index whose queries each visit `visited` lists.
Work partition_work(const PartitionParams *params, size_t visited, const DataShape *shape);

// `params` starts with a PartitionParams.
IndexMemory partition_memory(const void *params, size_t visited, const MemoryRequest *request);

// The index calls its number of lists `lists`, and its effort `effort`.
TuningSpace partition_space(const char *lists, const char *effort, bool effort_from_zero,
                            const DataShape *shape, bool build_matters);

// The lists that a query typically has to visit for a recall with so many nines.
double partition_likely_visits(double nines, size_t k);
