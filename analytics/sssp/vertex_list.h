// A growable list of vertices whose arcs are still to be relaxed.
#pragma once

#include "base/memory.h"

#include <stdbool.h>

// A vertex and its distance when it was queued. The entry is stale once that distance has fallen.
typedef struct {
    double distance;
    uint32_t vertex;
} QueuedVertex;

typedef struct {
    QueuedVertex *items;
    size_t count, capacity;
} VertexList;

// Returns false if memory runs out.
static inline bool vertex_list_reserve(VertexList *list, size_t more) {
    if (list->count + more <= list->capacity)
        return true;
    const size_t capacity = max_size(2 * (list->count + more), 64);
    QueuedVertex *items = realloc(list->items, capacity * sizeof *items);
    if (items)
        *list = (VertexList){items, list->count, capacity};
    return items;
}

// Returns the number of bytes freed.
static inline size_t vertex_list_destroy(VertexList *list) {
    free(list->items);
    return list->capacity * sizeof(QueuedVertex);
}

static inline Status vertex_list_failure(Error *error) {
    return FAIL(error, STATUS_FAILED, "out of memory for the vertices that wait");
}
