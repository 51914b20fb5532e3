// The distinct ids of a file, numbered in ascending order. While all are small, each takes a bit in
// a bitmap, which is several times quicker and smaller than the hash table that large ones need.
#pragma once

#include "datasets/graph/id_table.h"

// Starts as {0}, but for its `limit`.
typedef struct {
    uint64_t limit;  // of the ids that the bitmap takes
    uint64_t *bits;  // NULL once the table has taken over
    size_t words;    // up to that of the highest id
    uint32_t *ranks; // the ids below each word
    IdTable table;
} IdSet;

MUST_CHECK Status id_set_add(IdSet *set, const uint64_t *ids, size_t count, Error *error);
size_t id_set_count(const IdSet *set);

// Comes after the last id is added, and before the next two.
MUST_CHECK Status id_set_sort(IdSet *set, Error *error);

// Replaces each id with its number, or with NO_VERTEX if it was never added.
void id_set_number(const IdSet *set, uint64_t *ids, size_t count);

// Hands over the ids in ascending order, as a new array.
MUST_CHECK Status id_set_take(IdSet *set, uint64_t **ids, Error *error);

void id_set_destroy(IdSet *set);
