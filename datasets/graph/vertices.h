// What a graph's file calls its vertices: ids, or names.
#pragma once

#include "base/sizes.h"

#include <stdbool.h>

// In a bipartite graph each side has ids of its own. They are shown as "left:7" and "right:7".
#define RIGHT_SIDE ((uint64_t)1 << 63)
extern const char *const side_prefixes[2];

// Vertices are in ascending order of their ids, or in natural order of their names (n2, n10).
typedef struct {
    size_t count;
    uint64_t first; // where `ids` is NULL, ids count up from this
    uint64_t *ids;  // with `text`, where each name starts in it
    char *text;     // the names, each ended by a NUL; or NULL
    size_t text_bytes;
    bool bipartite;
} VertexNames;

void vertex_names_destroy(VertexNames *names);

// Whether vertex v is called v.
static inline bool vertices_count_from_zero(const VertexNames *names) {
    return !names->ids && names->first == 0;
}

typedef struct {
    char digits[32];
} IdText;

// An id is written to `room`.
const char *vertex_name(const VertexNames *names, size_t vertex, IdText *room);

// Both return `count` if there is no such vertex. A name may be an id, as vertex_name() shows it.
size_t vertex_of_id(const VertexNames *names, uint64_t id);
size_t vertex_of_name(const VertexNames *names, const char *name);
