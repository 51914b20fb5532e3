// Shards, put together as the run that one machine would have made.
#pragma once

#include "harness/model/row.h"
#include "harness/support/names.h"

typedef struct {
    bool found;   // whether the paths name shards
    Names faults; // a line for each thing that is missing or doubled; the caller destroys it
} Merge;

// Each path is a run's folder, its results file, or a folder of shards. If they are shards, adds
// their rows to `results`, once each and in the grid's order, and unless `out` is NULL saves them
// there as a run. Refuses shards of different configs or data. Leaves other runs to the caller, as
// it does a lone shard that is its own `out`.
MUST_CHECK Status merge_shards(const char *const *paths, size_t count, const char *out,
                               Results *results, Merge *merge, Error *error);

// Names each fault on standard error, and gives STATUS_WRONG if there is one.
MUST_CHECK Status merge_verdict(const Merge *merge, Error *error);
