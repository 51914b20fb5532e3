// Numbers the distinct ids of a file in ascending order, in 16 bytes for each once it is sorted.
#pragma once

#include "base/csr.h"

// Starts as {0}.
typedef struct {
    uint64_t *ids; // with room for half as many as there are slots
    size_t count;
    uint32_t *slots; // a hash table of places in `ids`, with NO_VERTEX where it is empty
    size_t slot_count;
} IdTable;

MUST_CHECK Status id_table_add(IdTable *table, const uint64_t *ids, size_t count, Error *error);

// Comes after the last id is added.
MUST_CHECK Status id_table_sort(IdTable *table, Error *error);

// Replaces each id with its number, or with NO_VERTEX if it was never added.
void id_table_number(const IdTable *table, uint64_t *ids, size_t count);

void id_table_destroy(IdTable *table);
