// An index over the NN-Descent graph: all of nndescent and cagra but the edges that a search takes.
#pragma once

#include "indices/proximity/build/layer.h"

MUST_CHECK Status graph_index_build(const GraphParams *params, const IndexInput *input,
                                    Connect *connect, void **built, Error *error);

// An IndexType's functions.
MUST_CHECK Status graph_index_search(const void *index, const SearchRequest *request,
                                     Neighbours *found, uint64_t *evaluations, Error *error);
MUST_CHECK Status graph_index_save(const void *index, ArchiveWriter *writer, Error *error);
MUST_CHECK Status graph_index_load(const void *params, const IndexInput *input,
                                   ArchiveReader *reader, void **loaded, Error *error);
const VectorStore *graph_index_store(const void *index);
Footprint graph_index_footprint(const void *built);
void graph_index_destroy(void *built);

// The members of an IndexType that name them.
#define GRAPH_INDEX_FUNCTIONS                                                                      \
    .check = graph_check, .search = graph_index_search, .searches_self = true,                     \
    .degree = graph_degree, .store = graph_index_store, .footprint = graph_index_footprint,        \
    .save = graph_index_save, .load = graph_index_load, .destroy = graph_index_destroy
