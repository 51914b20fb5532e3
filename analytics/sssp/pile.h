// A growing list of vertices that wait to have their arcs relaxed.
#pragma once

#include "base/memory.h"

#include <stdbool.h>

// It is stale once its vertex has come nearer.
typedef struct {
    double distance;
    uint32_t vertex;
} Waiting;

typedef struct {
    Waiting *items;
    size_t count, capacity;
} Pile;

// Returns false if memory runs out.
static inline bool pile_reserve(Pile *pile, size_t more) {
    if (pile->count + more <= pile->capacity)
        return true;
    const size_t capacity = max_size(2 * (pile->count + more), 64);
    Waiting *items = realloc(pile->items, capacity * sizeof *items);
    if (items)
        *pile = (Pile){items, pile->count, capacity};
    return items;
}

// Returns the bytes that it had.
static inline size_t pile_destroy(Pile *pile) {
    free(pile->items);
    return pile->capacity * sizeof(Waiting);
}

static inline Status pile_failure(Error *error) {
    return FAIL(error, STATUS_FAILED, "out of memory for the vertices that wait");
}
