// The answer to a batch of queries.
#pragma once

#include "base/error.h"
#include "base/sizes.h"

enum { NO_NEIGHBOUR = -1 };

// Each query has `k` results, nearest first, with ties in order of id. A distance is Euclidean (not
// squared), 1 - cos or -dot. A missing result has the id NO_NEIGHBOUR and an infinite distance.
typedef struct {
    int32_t *ids;
    float *distances;
    size_t rows, k;
} Neighbours;

MUST_CHECK Status neighbours_create(size_t rows, size_t k, Neighbours *neighbours, Error *error);
void neighbours_destroy(Neighbours *neighbours);

// Lowers k by one, by removing each row's own id, or its last result if its own id is not there. A
// row's own id is in `own_ids` or, if that is NULL, is the row's number.
void neighbours_drop_self(Neighbours *neighbours, const int32_t *own_ids);

// Copies the rows of `from` into `all`, from the row `first` on.
void neighbours_place(Neighbours *all, size_t first, const Neighbours *from);

// A view of up to `most` rows from `first` on.
static inline Neighbours neighbours_slice(const Neighbours *all, size_t first, size_t most) {
    return (Neighbours){all->ids + first * all->k, all->distances + first * all->k,
                        min_size(most, all->rows - first), all->k};
}
