// Numbers the distinct names of a file's vertices.
#pragma once

#include "datasets/graph/vertices.h"
#include "datasets/text/cells.h"

// Starts as {0}.
typedef struct {
    VertexNames names; // in the order of their numbers, with room for half as many as the slots
    size_t text_capacity;
    uint32_t *slots; // a hash table of numbers, with NO_VERTEX where it is empty
    size_t slot_count;
} NameTable;

// The number of the name that is `prefix` and then the cell's text. A new name gets the next.
MUST_CHECK Status name_table_add(NameTable *table, const char *prefix, TextCell cell,
                                 uint64_t *number, Error *error);

// Numbers the names again, in the order that VertexNames asks for.
MUST_CHECK Status name_table_sort(NameTable *table, Error *error);

void name_table_destroy(NameTable *table);
