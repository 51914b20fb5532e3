// How well a clustering serves the lookup of related items. A lookup ranks exactly the members of
// an item's cluster and of the clusters most like that one, so it finds just those of the item's
// true neighbours that lie there.
#pragma once

#include "clustering/quality/quality.h"

typedef struct {
    double recall;
    double candidates; // ranked by one lookup, on average
    size_t count;      // of the items that were looked up
} Lookups;

// Looks up the same sample of the rows for any clustering of them. `k` is below the number of rows,
// and `related` below that of the clusters.
MUST_CHECK Status lookups_score(const Device *cpu, const LabelledRows *labelled, size_t k,
                                size_t related, Lookups *lookups, Error *error);
