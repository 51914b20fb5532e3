// Changing the effort of an index's search, and searching again where it left places empty.
#pragma once

#include "indices/index.h"

// In the parameters that these functions take, the effort is the only search parameter that differs
// from its default. When the effort changes, so do the defaults that follow it.

size_t effort_of(const IndexType *type, const void *params);
void effort_set(const IndexType *type, void *params, const DataShape *shape, size_t effort);

// Raises it by about this factor. False, with nothing changed, if the index cannot go so far.
bool effort_raise(const IndexType *type, void *params, const DataShape *shape, double factor);

// Lowers it to the least that can serve the shape.
void effort_minimise(const IndexType *type, void *params, const DataShape *shape);

// As index_search(), for default search parameters, under which a query gets the effort that it
// needs for k neighbours. It searches again for only the queries that fell short, with twice the
// effort each time, and at last exhaustively.
MUST_CHECK Status search_until_full(const Index *index, const SearchRequest *request,
                                    Neighbours *found, uint64_t *evaluations, Error *error);
