// Changing the effort of an index's search, and searching again where it left places empty.
#pragma once

#include "indices/index.h"

// These take search parameters that are all at their defaults but for the effort. Those whose
// defaults follow the effort change with it.

size_t effort_of(const IndexType *type, const void *params);
void effort_set(const IndexType *type, void *params, const DataShape *shape, size_t effort);

// Raises it by about this factor. False, with nothing changed, if the index cannot go so far.
bool effort_raise(const IndexType *type, void *params, const DataShape *shape, double factor);

// Lowers it to the least that can serve the shape.
void effort_minimise(const IndexType *type, void *params, const DataShape *shape);

// A built index, and how to search it.
typedef struct {
    const IndexType *type;
    const void *index, *params;
    const IndexInput *input;
    bool fills_places; // for default search parameters: a query gets what effort it needs for k
} Searcher;

// As index_answer(). To fill places it searches again for only the queries that fell short, with
// twice the effort each time, and at last exactly.
MUST_CHECK Status searcher_answer(const Searcher *searcher, Mode mode, const Matrix *queries,
                                  Neighbours *found, uint64_t *evaluations, Error *error);
