// A model's vectors, in two parts, so that adding a few never copies those that were fitted.
#pragma once

#include "base/matrix.h"

#include <stdbool.h>

// Vectors that it does not own are in a mapped file, or belong to the caller.
typedef struct {
    Matrix fitted, added;
    bool owns_fitted;
    size_t added_capacity; // in rows; 0 unless it owns `added`
} Items;

// Borrows the values, unless `copy` is set.
MUST_CHECK Status items_create(const Matrix *rows, bool copy, Items *items, Error *error);
void items_destroy(Items *items);

// Makes room for `more` vectors, after which appending them cannot fail.
MUST_CHECK Status items_reserve(Items *items, size_t more, Error *error);
void items_append(Items *items, const Matrix *rows);

// The same vectors with all of them in `joined->fitted`, which is a copy only if it has to be.
MUST_CHECK Status items_join(const Items *items, Items *joined, Error *error);

static inline const float *items_row(const Items *items, size_t id) {
    return id < items->fitted.rows ? matrix_row(&items->fitted, id)
                                   : matrix_row(&items->added, id - items->fitted.rows);
}
