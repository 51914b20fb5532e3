// Settles which vertices a file has, and gives each id or name its vertex.
#pragma once

#include "datasets/graph/edge_text.h"
#include "datasets/graph/id_set.h"

// Starts as {0}.
typedef struct {
    enum { BY_RANGE, BY_SET, BY_NAME } method;
    VertexNames vertices; // without its arrays
    bool shown_from_zero; // as the rows of a matrix are, though its file counts from 1
    IdSet set;
    NameTable names; // which an EdgeText fills
} Numbering;

// Whether the vertices depend on the ids that the edges have.
bool numbering_needs_ids(const EdgeText *text);

// For each batch of the first pass.
MUST_CHECK Status numbering_add(Numbering *numbering, const EdgeText *text, const EdgeBatch *batch,
                                Error *error);

// After the first pass, or without one if it needs no ids. Counts the vertices.
MUST_CHECK Status numbering_settle(Numbering *numbering, const EdgeText *text, size_t edges,
                                   Error *error);

// Comes before numbering_apply().
MUST_CHECK Status numbering_sort(Numbering *numbering, Error *error);

// Replaces each id with its vertex, or with NO_VERTEX if the file has changed.
void numbering_apply(const Numbering *numbering, uint64_t *ids, size_t count);

MUST_CHECK Status numbering_take_names(Numbering *numbering, VertexNames *names, Error *error);
void numbering_destroy(Numbering *numbering);
